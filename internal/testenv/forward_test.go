package testenv

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"terraform-provider-cloudant/internal/testenv/expect"
)

func TestAReplyIsForwardedWholeThoughTheRequestsBodyIsClosed(t *testing.T) {
	const sent = `{"keys":["orders"]}`
	echo := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		time.Sleep(50 * time.Millisecond) // for the read past the body's end
		_, _ = w.Write(body)
	}))
	defer echo.Close()
	body := io.MultiReader(strings.NewReader(sent), iotest.ErrReader(http.ErrBodyReadAfterClose))
	request := httptest.NewRequestWithContext(t.Context(), http.MethodPost, "/_dbs_info", body)
	request.ContentLength = int64(len(sent))
	reply := httptest.NewRecorder()

	forward(func() string { return echo.URL }).ServeHTTP(reply, request)

	expect.Equal(t, reply.Body.String(), sent)
}
