package spec

import "time"

// A Schedule says how often the workspace is applied, by what, and where.
type Schedule struct {
	Every     time.Duration
	Scheduler string   // empty for the system's own
	Machines  []string // in lower case; none means every machine
}

func (l *loader) loadSchedule() {
	if len(l.blocks["schedule"]) == 0 {
		return
	}
	s := &Schedule{}
	b := l.single("schedule")
	need(b, "every", &s.Every, refine(ParseDuration), `Say how often to run, as in every = "15m".`)
	read(b, "scheduler", &s.Scheduler, oneOf("cron", "systemd", "launchd", "schtasks"))
	read(b, "machines", &s.Machines, listOf(foldedLine))
	if check := l.catalog.CheckInterval; check != nil && s.Every > 0 {
		if err := check(s.Scheduler, s.Every); err != nil {
			b.errorf(b.at("every"), "Invalid every", "%s", sentence(err))
		}
	}
	b.close()
	l.workspace.Schedule = s
}

// Notify says how the user hears of what a run did.
type Notify struct {
	Desktop bool
}

func (l *loader) loadNotify() {
	l.workspace.Notify.Desktop = true
	b := l.single("notify")
	read(b, "desktop", &l.workspace.Notify.Desktop, boolean)
	b.close()
}
