package testenv

import (
	"bytes"
	"sync/atomic"
)

// Tally counts something in the replies that pass a proxy.
type Tally struct{ count atomic.Int64 }

// InReplies is a layer that counts each time a text is in a reply.
func (t *Tally) InReplies(text string) Layer {
	return Rewrite(func(status int, body []byte) (int, []byte) {
		t.count.Add(int64(bytes.Count(body, []byte(text))))
		return status, body
	})
}

// InRequests counts a text in the requests' bodies.
func (t *Tally) InRequests(text string) Layer {
	return WhenBody(func(body []byte) bool {
		t.count.Add(int64(bytes.Count(body, []byte(text))))
		return true
	}, PassOn)
}

// ReplyBytes is a layer that counts the replies' bytes.
func (t *Tally) ReplyBytes() Layer {
	return Rewrite(func(status int, body []byte) (int, []byte) {
		t.count.Add(int64(len(body)))
		return status, body
	})
}

// Take returns the count, and starts it afresh.
func (t *Tally) Take() int64 { return t.count.Swap(0) }
