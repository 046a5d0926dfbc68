package testenv

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
)

// accountPrefixes start the names of the variables that could lead to a real account.
var accountPrefixes = []string{"CLOUDANT_", "COUCH", "AWS_", "TF_", "IBM_", "IBMCLOUD_", "IC_", "VCAP_"}

// Isolate removes the caller's own accounts and Terraform settings from this process, so
// that nothing can reach them.
func Isolate(folder string) error {
	for _, entry := range os.Environ() {
		name, _, _ := strings.Cut(entry, "=")
		if !isAccountVariable(name) {
			continue
		}
		if err := os.Unsetenv(name); err != nil {
			return err
		}
	}
	// Unless this names a file that exists, IBM's SDK reads the one in the home folder, and likewise for AWS profiles.
	credentials := filepath.Join(folder, "no-credentials.env")
	return errors.Join(
		os.WriteFile(credentials, nil, 0o600),
		os.Setenv("IBM_CREDENTIALS_FILE", credentials),
		os.Setenv("AWS_SHARED_CREDENTIALS_FILE", credentials),
		os.Setenv("AWS_CONFIG_FILE", credentials),
		os.Setenv("CHECKPOINT_DISABLE", "1"),
	)
}

func isAccountVariable(name string) bool {
	for _, prefix := range accountPrefixes {
		if strings.HasPrefix(name, prefix) {
			return true
		}
	}
	return false
}
