package objectstore

import (
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"strings"
	"time"
)

const probeText = "terraform-provider-cloudant wrote this to try the folder. It can be deleted.\n"

// Probed is what a small file met with in a folder that can be written and read.
type Probed struct {
	// Expires is when a rule of the bucket would have deleted it, or zero.
	Expires time.Time
	// NotRemoved says why it is still there, if it is. A bucket with a retention policy keeps it.
	NotRemoved error
}

// Probe writes a small file to a folder, reads it back and removes it.
func Probe(ctx context.Context, store Store, folder Location) (Probed, error) {
	at := folder.Join("terraform-probe-" + strings.ToLower(rand.Text()[:10]) + ".txt")
	// An expiry lists first too. Some servers would make a mistyped bucket on a write.
	if _, err := store.List(ctx, at); err != nil {
		return Probed{}, err
	}
	expires, err := store.Put(ctx, at, strings.NewReader(probeText), int64(len(probeText)))
	if err != nil {
		return Probed{}, err
	}
	err = readProbe(ctx, store, at)
	return Probed{Expires: expires, NotRemoved: store.Remove(ctx, at)}, err
}

func readProbe(ctx context.Context, store Store, at Location) error {
	file, err := store.Open(ctx, at)
	if err != nil {
		return err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(file, 2*int64(len(probeText))))
	if err == nil && string(text) != probeText {
		return fmt.Errorf("%s came back with other content", at)
	}
	return err
}
