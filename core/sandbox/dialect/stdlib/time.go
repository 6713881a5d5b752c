package stdlib

import (
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/itchyny/timefmt-go"
	"go.starlark.net/starlark"
)

func timeModule() starlark.Value {
	now := func(c Call) (starlark.Value, error) { return starlark.MakeInt64(time.Now().Unix()), c.Unpack() }
	m := module("time", map[string]Func{"now": now, "time": now, "format": formatTime, "parse": parseTime})
	m.Members["DAY"], m.Members["HOUR"], m.Members["MINUTE"] = starlark.MakeInt(86400), starlark.MakeInt(3600), starlark.MakeInt(60)
	return m
}

func formatTime(c Call) (starlark.Value, error) {
	var t starlark.Value
	pattern := "%Y-%m-%d %H:%M:%S"
	if err := c.Unpack("t", &t, "pattern?", &pattern); err != nil {
		return nil, err
	}
	seconds, ok := starlark.AsFloat(t)
	if !ok || math.IsNaN(seconds) || math.Abs(seconds) > 1e12 {
		return nil, fmt.Errorf(`time.format: t must be Unix seconds, not %s; call it as time.format(f.modified, "%%Y-%%m-%%d")`, t)
	}
	whole := math.Floor(seconds)
	return starlark.String(timefmt.Format(time.Unix(int64(whole), int64(math.Round((seconds-whole)*1e6))*1e3), pattern)), nil
}

func parseTime(c Call) (starlark.Value, error) {
	var source, pattern string
	if err := c.Unpack("text", &source, "pattern", &pattern); err != nil {
		return nil, err
	}
	// The library rolls 30 February over into March, so a day must be found in the text.
	if t, err := timefmt.ParseInLocation(source, pattern, time.Local); err == nil && (t.Day() > 3 || !rolledOver(source, pattern, t)) {
		return starlark.MakeInt64(t.Unix()), nil
	}
	return starlark.None, nil
}

// rolledOver reads the day again as a minute, which never rolls over, to see if the month changes.
func rolledOver(source, pattern string, t time.Time) bool {
	again, err := timefmt.ParseInLocation(source, strings.NewReplacer("%%", "%%", "%d", "%M", "%F", "%Y-%m-%M", "%D", "%m/%M/%y").Replace(pattern), time.Local)
	return err == nil && again.Month() != t.Month()
}
