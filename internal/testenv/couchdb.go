package testenv

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// serverVariable names the user's own servers, with commas between them.
const serverVariable = "TEST_COUCHDB_URL"

const couchDBSettings = `[couchdb]
single_node = true
database_dir = %[1]s/data
view_index_dir = %[1]s/data
[cluster]
n = 1
[chttpd]
bind_address = 127.0.0.1
port = %[2]d
[chttpd_auth]
; Without one, the first logins race to make it, and the losers' cookies are refused.
secret = cookie-%[4]s
[admins]
%[3]s = %[4]s
[smoosh]
state_dir = %[1]s/data
[ioq.bypass]
other = true
[replicator]
interval = 1000
startup_jitter = 100
cluster_start_period = 1
cluster_quiet_period = 1
[log]
level = error
`

// CouchDB is a real server and its administrator.
type CouchDB struct {
	process
	URL, Username, Password string
}

// StartCouchDB starts a server on a free loopback port, or takes the first of the user's own.
func StartCouchDB(ctx context.Context) (*CouchDB, error) {
	if own := ownServers(); len(own) > 0 {
		return attach(ctx, own[0])
	}
	program, err := Tool(ctx, "couchdb")
	if err != nil {
		return nil, err
	}
	folder, err := os.MkdirTemp("", "couchdb-")
	if err != nil {
		return nil, err
	}
	port := freePort()
	c := &CouchDB{URL: fmt.Sprintf("http://127.0.0.1:%d", port), Username: "admin", Password: fmt.Sprintf("secret-%x", rand.Uint64())}
	settings, arguments := filepath.Join(folder, "local.ini"), filepath.Join(folder, "vm.args")
	// With no node name there is no epmd, and with no busy waiting several servers can share two cores.
	if err := errors.Join(
		os.WriteFile(settings, fmt.Appendf(nil, couchDBSettings, folder, port, c.Username, c.Password), 0o600),
		os.WriteFile(arguments, []byte("-noinput\n+Bd\n+sbwt none\n+sbwtdcpu none\n+sbwtdio none\n"), 0o600),
	); err != nil {
		return nil, err
	}
	c.folder, c.command = folder, exec.CommandContext(context.WithoutCancel(ctx), program)
	defaults := filepath.Join(filepath.Dir(program), "..", "lib", "couchdb", "etc", "default.ini")
	c.command.Env = append(os.Environ(), "COUCHDB_INI_FILES="+defaults+" "+settings, "COUCHDB_ARGS_FILE="+arguments,
		"PATH="+filepath.Dir(program)+string(os.PathListSeparator)+os.Getenv("PATH"))
	return c, c.start(func() error {
		return errors.Join(c.Do(ctx, "GET /_up", nil, nil), c.Do(ctx, "GET /_users/_design/_auth", nil, nil), c.Do(ctx, "GET /_replicator", nil, nil))
	})
}

func ownServers() []string {
	return strings.FieldsFunc(os.Getenv(serverVariable), func(c rune) bool { return c == ',' })
}

// attach refuses a server that holds anything, since Wipe would delete it.
func attach(ctx context.Context, address string) (*CouchDB, error) {
	u, err := url.Parse(address)
	if err != nil || u.User == nil {
		return nil, fmt.Errorf("%s must have the form http://admin:password@host:port", serverVariable)
	}
	c := &CouchDB{Username: u.User.Username()}
	c.Password, _ = u.User.Password()
	u.User = nil
	c.URL = strings.TrimSuffix(u.String(), "/")
	contents, err := c.contents(ctx)
	if err == nil && len(contents) > 0 {
		err = fmt.Errorf("the server in %s holds %s; use an empty one, because everything on it gets deleted", serverVariable, contents[0])
	}
	return c, err
}

// contents returns the path that deletes each replication, user and database.
func (c *CouchDB) contents(ctx context.Context) ([]string, error) {
	var names, paths []string
	if err := c.Do(ctx, "GET /_all_dbs", nil, &names); err != nil {
		return nil, err
	}
	for _, name := range names {
		if name != "_users" && name != "_replicator" {
			if !strings.HasPrefix(name, "_") {
				paths = append(paths, "/"+url.QueryEscape(name))
			}
			continue
		}
		var page struct {
			Rows []struct {
				ID    string
				Value struct{ Rev string }
			}
		}
		if err := c.Do(ctx, "GET /"+name+"/_all_docs", nil, &page); err != nil {
			return nil, err
		}
		for _, row := range page.Rows {
			if !strings.HasPrefix(row.ID, "_design/") {
				paths = append(paths, "/"+name+"/"+url.QueryEscape(row.ID)+"?rev="+row.Value.Rev)
			}
		}
	}
	return paths, nil
}

// Wipe deletes every database, user and replication.
func (c *CouchDB) Wipe(ctx context.Context) error {
	paths, err := c.contents(ctx)
	for _, path := range paths {
		err = errors.Join(err, c.Do(ctx, "DELETE "+path, nil, nil))
	}
	return err
}

// Environment returns the settings that point the provider at the server, through the given URL.
func (c *CouchDB) Environment(through string) []string {
	return []string{"CLOUDANT_URL=" + through, "CLOUDANT_USERNAME=" + c.Username, "CLOUDANT_PASSWORD=" + c.Password}
}

// Do sends a request such as "PUT /orders" as the administrator, and decodes the reply into result.
func (c *CouchDB) Do(ctx context.Context, request string, body []byte, result any) error {
	status, reply, err := c.Send(ctx, url.UserPassword(c.Username, c.Password), request, body)
	switch {
	case err != nil:
		return err
	case status >= http.StatusMultipleChoices:
		return fmt.Errorf("%s: HTTP %d: %s", request, status, reply)
	case result == nil:
		return nil
	default:
		return json.Unmarshal(reply, result)
	}
}

// Send sends a request as a user, or anonymously.
func (c *CouchDB) Send(ctx context.Context, user *url.Userinfo, request string, body []byte) (int, []byte, error) {
	method, path, _ := strings.Cut(request, " ")
	r, err := http.NewRequestWithContext(ctx, method, c.URL+path, bytes.NewReader(body))
	if err != nil {
		return 0, nil, err
	}
	r.Header.Set("Content-Type", "application/json")
	r.Header.Set("Accept", "application/json")
	if password, ok := user.Password(); ok {
		r.SetBasicAuth(user.Username(), password)
	}
	response, err := http.DefaultClient.Do(r)
	if err != nil {
		return 0, nil, err
	}
	defer response.Body.Close()
	reply, err := io.ReadAll(response.Body)
	return response.StatusCode, reply, err
}

// Fill adds documents of about 500 bytes, whose text compresses about as well as real data.
func (c *CouchDB) Fill(ctx context.Context, database string, count int) error {
	const batch = 2000
	random := rand.New(rand.NewPCG(1, uint64(count)))
	for first := 0; first < count; first += batch {
		var documents []string
		for n := first; n < min(first+batch, count); n++ {
			var note []byte
			for range 45 {
				note = fmt.Appendf(note, "word%04d ", random.IntN(5000))
			}
			documents = append(documents, fmt.Sprintf(`{"_id":"c%03d:%08d","type":"order","total":%d,"note":%q}`, n/1000, n, random.IntN(1000), note))
		}
		if err := c.Do(ctx, "POST /"+database+"/_bulk_docs", []byte(`{"docs":[`+strings.Join(documents, ",")+`]}`), nil); err != nil {
			return err
		}
	}
	return nil
}

// LoginURL returns the server's URL with the administrator's credentials in it.
func (c *CouchDB) LoginURL() string {
	return strings.Replace(c.URL, "://", "://"+url.UserPassword(c.Username, c.Password).String()+"@", 1)
}
