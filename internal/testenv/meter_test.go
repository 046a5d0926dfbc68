package testenv

import (
	"testing"
	"testing/synctest"
	"time"
)

func TestTheMetersTwoReadings(t *testing.T) {
	type step struct {
		after    time.Duration
		cost     int
		admitted bool
	}
	for meter, steps := range map[*Meter][]step{
		LitePlan(): {
			{cost: 11},
			{cost: 6, admitted: true},
			{cost: 5},
			{cost: 4, admitted: true},
			{after: time.Second, cost: 10, admitted: true},
		},
		LitePlan().WithDebt(): {
			{cost: 35, admitted: true},
			{after: 2900 * time.Millisecond, cost: 1},
			{after: 100 * time.Millisecond, cost: 5, admitted: true},
			{cost: 1},
		},
	} {
		synctest.Test(t, func(t *testing.T) {
			for number, next := range steps {
				time.Sleep(next.after)
				if meter.admit("write", next.cost) != next.admitted {
					t.Fatalf("with debt %t, step %d: want admitted to be %t", meter.CarriesDebt, number, next.admitted)
				}
			}
		})
	}
}
