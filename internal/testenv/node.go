package testenv

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
)

const (
	adminName     = "admin"
	settingsFile  = "local.ini"
	argumentsFile = "vm.args"
)

// nodeSettings takes the folder, the port, and the administrator's name and password.
const nodeSettings = `[couchdb]
database_dir = %[1]s/data
view_index_dir = %[1]s/data
; The snappy of conda's build garbles text with short repeats, such as "abcabcabcabcabcabc".
file_compression = none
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

const singleNodeSettings = `[couchdb]
single_node = true
[cluster]
n = 1
`

// With no node name there is no epmd, and with no busy waiting several servers can share two cores.
const nodeArguments = `-noinput
+Bd
+sbwt none
+sbwtdcpu none
+sbwtdio none
`

func newPassword() string { return fmt.Sprintf("secret-%x", rand.Uint64()) }

// newNode writes the configuration of one CouchDB node, with further settings and Erlang arguments.
func newNode(password, settings, arguments string) (*CouchDB, error) {
	folder, err := os.MkdirTemp("", "couchdb-")
	if err != nil {
		return nil, err
	}
	port := freePort()
	node := &CouchDB{
		process:  process{folder: folder},
		URL:      fmt.Sprintf("http://127.0.0.1:%d", port),
		Username: adminName,
		Password: password,
	}
	settings = fmt.Sprintf(nodeSettings, folder, port, adminName, password) + settings
	return node, errors.Join(
		os.WriteFile(filepath.Join(folder, settingsFile), []byte(settings), 0o600),
		os.WriteFile(filepath.Join(folder, argumentsFile), []byte(nodeArguments+arguments), 0o600),
	)
}

// launch starts a node on the data in its folder.
func (c *CouchDB) launch(ctx context.Context, environment []string, ready func() error) error {
	program, err := Tool(ctx, "couchdb")
	if err != nil {
		return err
	}
	defaults := filepath.Join(couchDBHome(program), "etc", "default.ini")
	c.command = exec.CommandContext(context.WithoutCancel(ctx), program)
	c.command.Env = slices.Concat(os.Environ(), environment, []string{
		"COUCHDB_INI_FILES=" + defaults + " " + filepath.Join(c.folder, settingsFile),
		"COUCHDB_ARGS_FILE=" + filepath.Join(c.folder, argumentsFile),
		"PATH=" + filepath.Dir(program) + string(os.PathListSeparator) + os.Getenv("PATH"),
	})
	return c.start(ready)
}

func couchDBHome(program string) string {
	return filepath.Join(filepath.Dir(program), "..", "lib", "couchdb")
}

// erlangTool returns one of the programs of the Erlang runtime that CouchDB ships.
func erlangTool(ctx context.Context, name string) (string, error) {
	program, err := Tool(ctx, "couchdb")
	if err != nil {
		return "", err
	}
	found, err := filepath.Glob(filepath.Join(couchDBHome(program), "erts-*", "bin", name))
	if len(found) == 0 {
		return "", errors.Join(fmt.Errorf("CouchDB came without %s", name), err)
	}
	return found[0], nil
}
