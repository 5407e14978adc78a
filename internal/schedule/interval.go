package schedule

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

const (
	hour = 60 // minutes
	day  = 24 * hour
)

// onTheClock are the intervals, in minutes, that divide an hour, or a day into
// whole hours. Only these can be written as times of day.
var onTheClock = []int{1, 2, 3, 4, 5, 6, 10, 12, 15, 20, 30, hour, 2 * hour, 3 * hour, 4 * hour, 6 * hour, 8 * hour, 12 * hour, day}

// Check fails unless the scheduler can keep the interval exactly. With no
// scheduler named, it is enough that one can.
func Check(scheduler string, every time.Duration) error {
	if every < time.Minute || every%time.Minute != 0 {
		return fmt.Errorf("a scheduler counts in whole minutes; use %q", fmt.Sprintf("%dm", every/time.Minute+1))
	}
	minutes := int(every / time.Minute)
	i, exact := slices.BinarySearch(onTheClock, minutes)
	switch {
	case scheduler == Cron && !exact:
		var nearest []string
		for _, m := range onTheClock[i-1 : min(i+1, len(onTheClock))] {
			nearest = append(nearest, quoted(m))
		}
		return fmt.Errorf("cron cannot run exactly every %s; use %s", quoted(minutes), strings.Join(nearest, " or "))
	case minutes > day, minutes == day && scheduler != Cron && scheduler != "":
		return fmt.Errorf(`%s is too long; use "1m" to "%dm"`, quoted(minutes), day-1)
	}
	return nil
}

func quoted(minutes int) string {
	if minutes%hour == 0 {
		return fmt.Sprintf(`"%dh"`, minutes/hour)
	}
	return fmt.Sprintf(`"%dm"`, minutes)
}
