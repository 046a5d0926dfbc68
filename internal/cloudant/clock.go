package cloudant

import (
	"net/http"
	"sync/atomic"
	"time"
)

// clock follows the server's time, which is what a database's creation is dated by.
type clock struct {
	// ahead is how far the server's clock is ahead of this machine's, to within a second.
	ahead atomic.Int64
}

func (c *clock) observe(header http.Header) {
	if date, err := http.ParseTime(header.Get("Date")); err == nil {
		c.ahead.Store(int64(time.Until(date)))
	}
}

// ServerTime returns the time by the server's clock, as of its last reply.
func (c *Client) ServerTime() time.Time {
	return time.Now().Add(time.Duration(c.clock.ahead.Load()))
}
