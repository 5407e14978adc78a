// Package noon gives tests a time zone in which it is about midday. Daily limits
// count from local midnight, and in this zone no test runs long enough to cross it.
package noon

import (
	"fmt"
	"time"

	"github.com/mergelens/mergelens/internal/sys/clock"
)

// hoursEast is the offset from UTC that makes the present hour 12.
func hoursEast() int { return 12 - time.Now().UTC().Hour() }

// Zone returns the zone for code that runs in the test's own process.
func Zone() *time.Location { return time.FixedZone("noon", hoursEast()*60*60) }

// Variable returns the zone as the variable TZ, for a child process. Go ignores
// that variable on Windows.
func Variable() string {
	return fmt.Sprintf("TZ=Etc/GMT%+d", -hoursEast()) // these names count westwards
}

// Clock is the machine's clock in the zone.
type Clock struct{ clock.System }

// Now returns the current time.
func (Clock) Now() time.Time { return time.Now().In(Zone()) }
