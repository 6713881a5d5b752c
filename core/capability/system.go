package capability

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"math"
	"os/user"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/shirou/gopsutil/v3/disk"
	"github.com/shirou/gopsutil/v3/process"

	"delta/core/proposal"
	"delta/core/text"
)

const (
	systemRead  = "system.read"
	cpuInterval = 300 * time.Millisecond
	// diskPatience is how long a disk may take to answer; a lost network drive never does.
	diskPatience = 3 * time.Second
)

func systemFunctions() []Function {
	return []Function{
		systemFunction("disks", "[{path, total, used, free, percent}], in bytes", disks),
		systemFunction("processes", "[{pid, name, user, cpu, memory}]; cpu is percent of one core, memory is bytes", processes),
	}
}

func systemFunction[T any](name, doc string, gather func(context.Context, *Session) ([]T, error)) Function {
	return Function{Name: "system." + name, Needs: []string{systemRead}, Doc: doc,
		call: func(ctx context.Context, s *Session, _ []string) (Result, error) {
			if err := s.permit(ctx, proposal.OwnPart(systemRead, name)); err != nil {
				return Result{}, err
			}
			s.taint() // anyone can name a program or a drive
			facts, err := gather(ctx, s)
			if err != nil {
				return Result{}, fmt.Errorf("the %s can't be listed: %w", name, err)
			}
			return jsonOf(append([]T{}, facts...))
		}}
}

func jsonOf(value any) (Result, error) {
	data, err := json.Marshal(value)
	return Result{Kind: JSON, Text: string(data)}, err
}

// percent always has a decimal point in JSON, so that it is always a float.
type percent float64

func (p percent) MarshalJSON() ([]byte, error) {
	return strconv.AppendFloat(nil, float64(p), 'f', 1, 64), nil
}

type diskFacts struct {
	Path    string  `json:"path"`
	Total   uint64  `json:"total"`
	Used    uint64  `json:"used"`
	Free    uint64  `json:"free"`
	Percent percent `json:"percent"`
}

func disks(ctx context.Context, s *Session) (found []diskFacts, _ error) {
	mounts, err := disk.PartitionsWithContext(ctx, true)
	if err != nil {
		return nil, err
	}
	for _, path := range drives(mounts) {
		usage, err := usageOf(ctx, path)
		if err != nil {
			s.Skip(text.Path(path) + ": " + err.Error())
		} else if usage.Total > 0 {
			found = append(found, diskFacts{path, usage.Total, usage.Used, usage.Free, percent(usage.UsedPercent)})
		}
	}
	return found, nil
}

// drives picks the root and each device or share once, at its shortest path. Images
// such as snaps are always full, and the kernel's own file systems are not disks.
func drives(mounts []disk.PartitionStat) (paths []string) {
	slices.SortStableFunc(mounts, func(a, b disk.PartitionStat) int { return cmp.Compare(len(a.Mountpoint), len(b.Mountpoint)) })
	seen := map[string]bool{}
	for _, m := range mounts {
		stored := strings.ContainsAny(m.Device, "/:") || m.Fstype == "zfs"
		if (m.Mountpoint == "/" || (stored && m.Fstype != "squashfs")) && !seen[m.Device] && !slices.Contains(paths, m.Mountpoint) {
			paths, seen[m.Device] = append(paths, m.Mountpoint), true
		}
	}
	slices.Sort(paths)
	return paths
}

func usageOf(ctx context.Context, path string) (*disk.UsageStat, error) {
	var usage *disk.UsageStat
	done := make(chan error, 1)
	go func() {
		var err error
		usage, err = disk.UsageWithContext(ctx, path)
		done <- err
	}()
	select {
	case err := <-done:
		return usage, err
	case <-time.After(diskPatience):
		return nil, fmt.Errorf("it gave no answer in %v", diskPatience)
	}
}

type processFacts struct {
	PID    int32   `json:"pid"`
	Name   string  `json:"name"`
	User   *string `json:"user"`
	CPU    percent `json:"cpu"`
	Memory uint64  `json:"memory"`
}

// processes leaves out those that end while it looks.
func processes(ctx context.Context, _ *Session) (found []processFacts, _ error) {
	all, err := process.ProcessesWithContext(ctx)
	if err != nil {
		return nil, err
	}
	before, at := make([]float64, len(all)), make([]time.Time, len(all))
	for i, p := range all {
		before[i], at[i] = cpuSeconds(p), time.Now()
	}
	select {
	case <-time.After(cpuInterval):
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	users := map[int32]*string{}
	for i, p := range all {
		share := (cpuSeconds(p) - before[i]) / time.Since(at[i]).Seconds()
		name, nameErr := p.Name()
		memory, memoryErr := p.MemoryInfo()
		if nameErr == nil && memoryErr == nil && !math.IsNaN(share) {
			found = append(found, processFacts{p.Pid, name, userOf(p, users), percent(100 * max(share, 0)), memory.RSS})
		}
	}
	return found, nil
}

func cpuSeconds(p *process.Process) float64 {
	times, err := p.Times()
	if err != nil {
		return math.NaN()
	}
	return times.User + times.System
}

func userOf(p *process.Process, known map[int32]*string) *string {
	ids, err := p.Uids()
	if err != nil || len(ids) == 0 {
		return nil
	}
	if known[ids[0]] == nil {
		name := strconv.Itoa(int(ids[0]))
		if account, err := user.LookupId(name); err == nil {
			name = account.Username
		}
		known[ids[0]] = &name
	}
	return known[ids[0]]
}
