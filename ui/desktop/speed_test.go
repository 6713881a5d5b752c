package desktop

import (
	"testing"
	"time"
)

// BenchmarkPagingAHugePreview compares a page down in 100,000 rows with one in 100.
func BenchmarkPagingAHugePreview(b *testing.B) {
	pager := func(rows int) func() time.Duration {
		s := newScene(b)
		s.finish(s.ask("sort"), parked(rows))
		return func() time.Duration {
			start := time.Now()
			s.changes.list.Select((s.changes.chosen + rowsShown) % rows)
			return time.Since(start)
		}
	}
	pageSmall, pageHuge := pager(100), pager(100_000)
	var small, huge time.Duration
	for b.Loop() {
		small += pageSmall()
		huge += pageHuge()
	}
	b.ReportMetric(float64(huge)/float64(small), "x-baseline")
}
