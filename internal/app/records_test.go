package app

import (
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/mergelens/mergelens/internal/state"
)

type warnedUser struct {
	User

	warnings int
}

func (u *warnedUser) Warn(string) { u.warnings++ }

func TestOnlyASlowOpeningOfTheStateIsExplained(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		for takes, want := range map[time.Duration]int{time.Second: 0, time.Minute: 1} {
			user, failure := &warnedUser{}, errors.New("no")
			_, err := (&App{User: user}).openState(func() (*state.Store, error) {
				time.Sleep(takes)
				return nil, failure
			})
			if user.warnings != want || !errors.Is(err, failure) {
				t.Errorf("after %v: %d warnings and %v, want %d and the failure", takes, user.warnings, err, want)
			}
		}
	})
}
