package wait

import (
	"context"
	"errors"
	"slices"
	"testing"
	"testing/synctest"
	"time"
)

func TestUntilPausesOnlyBetweenTries(t *testing.T) {
	for name, test := range map[string]struct {
		pause   Pause
		seconds []float64
	}{
		"every":    {Every(time.Second), []float64{0, 1, 2, 3, 4}},
		"growing":  {Growing(time.Second, 2*time.Second, 6*time.Second), []float64{0, 1, 4, 9, 15}},
		"doubling": {Doubling(time.Second, 5*time.Second), []float64{0, 1, 3, 7, 12}},
	} {
		synctest.Test(t, func(t *testing.T) {
			began := time.Now()
			var seconds []float64
			err := Until(t.Context(), test.pause, func(try int) (bool, error) {
				seconds = append(seconds, time.Since(began).Seconds())
				return try == 5, nil
			})
			if err != nil || !slices.Equal(seconds, test.seconds) || time.Since(began).Seconds() != test.seconds[4] {
				t.Errorf("%s: tried at %v, and ended at %s with %v", name, seconds, time.Since(began), err)
			}
		})
	}
}

func TestUntilStopsAtAnError(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		broken := errors.New("broken")
		began := time.Now()
		err := Until(t.Context(), Every(time.Second), func(int) (bool, error) { return false, broken })
		if !errors.Is(err, broken) || time.Since(began) != 0 {
			t.Errorf("got %v after %s", err, time.Since(began))
		}
	})
}

func TestUntilEndsWithItsContext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		began := time.Now()
		err := Until(ctx, Every(time.Hour), func(int) (bool, error) { return false, nil })
		if !errors.Is(err, context.DeadlineExceeded) || time.Since(began) != time.Second {
			t.Errorf("got %v after %s", err, time.Since(began))
		}
	})
}

func TestDoublingStaysAtTheLongestPause(t *testing.T) {
	for try := 2; try < 200; try++ {
		if got := Doubling(time.Second, 2*time.Second)(try); got != 2*time.Second {
			t.Fatalf("try %d: got %s", try, got)
		}
	}
}
