package archivetest

import (
	"maps"
	"net/http"
	"net/http/httptest"
	"sync/atomic"

	"terraform-provider-cloudant/internal/testenv"
)

// InColdStorage answers a read of an object as a store does once its archive rule has acted.
func InColdStorage(pattern string) testenv.Layer {
	const refusal = `<Error><Code>InvalidObjectState</Code><Message>It is archived.</Message></Error>`
	return testenv.On(`^GET .*`+pattern+`$`, testenv.Reply(403, refusal))
}

// RefuseDeletesAfter lets the store remove only so many objects.
func RefuseDeletesAfter(allowed int64) testenv.Layer {
	refuse := testenv.Reply(403, `<Error><Code>AccessDenied</Code><Message>Access Denied.</Message></Error>`)
	var seen atomic.Int64
	return testenv.On(`^DELETE `, func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if seen.Add(1) > allowed {
			refuse(w, r, next)
		} else {
			next.ServeHTTP(w, r)
		}
	})
}

// CutAfter drops the connection once a reply has passed a size.
func CutAfter(size int) testenv.Layer {
	return func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		reply := httptest.NewRecorder()
		next.ServeHTTP(reply, r)
		maps.Copy(w.Header(), reply.Header())
		w.WriteHeader(reply.Code)
		_, _ = w.Write(reply.Body.Next(size))
		if reply.Body.Len() > 0 {
			_ = http.NewResponseController(w).Flush() // the client may have gone
			panic(http.ErrAbortHandler)
		}
	}
}

// Admitting lets only the requests with a header's value through to the store.
func (f *Folder) Admitting(header string, value func() string) testenv.Layer {
	return func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if r.Header.Get(header) != value() {
			testenv.Reply(403, `<Error><Code>AccessDenied</Code></Error>`)(w, r, next)
			return
		}
		f.SignAgain(r)
		next.ServeHTTP(w, r)
	}
}

// FaultsOfResuming are layers that keep a cut download from going on, by what the error must say.
func (f *Folder) FaultsOfResuming() map[string]testenv.Layer {
	return map[string]testenv.Layer{
		"does not serve a part": func(w http.ResponseWriter, r *http.Request, next http.Handler) {
			r.Header.Del("Range")
			f.SignAgain(r)
			next.ServeHTTP(w, r)
		},
		"changed while it was being read": func(w http.ResponseWriter, r *http.Request, next http.Handler) {
			if r.Header.Get("Range") != "" {
				w.Header().Set("ETag", `"another"`)
			}
			next.ServeHTTP(w, r)
		},
	}
}
