package archive

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"terraform-provider-cloudant/internal/encryption"
	"terraform-provider-cloudant/internal/objectstore"
	"terraform-provider-cloudant/internal/transfer"
)

// maxChainLinks is the most archives that one restore reads.
const maxChainLinks = 1000

var (
	errLoneIncremental = errors.New("it is an incremental backup, which holds only changes, and its manifest " +
		"is not beside it; put the manifest and the earlier files of its chain in the same folder")
	errBrokenChain = errors.New("a link of the last chain is missing or damaged")
)

// chain is a full archive and the incrementals that follow it, in order.
type chain []Archive

func (c chain) last() Archive { return c[len(c)-1] }

// chainOf returns the chain that ends in an archive. It checks the manifests, and reads no data file.
func chainOf(ctx context.Context, store objectstore.Store, last Archive) (chain, error) {
	links, err := followParents(last, func(data objectstore.Location) (Archive, error) {
		return readManifest(ctx, store, data)
	})
	if err != nil {
		return nil, explainBreak(last, err)
	}
	return links, nil
}

func followParents(last Archive, manifestOf func(data objectstore.Location) (Archive, error)) (chain, error) {
	links := chain{last}
	for link := last; link.IsIncremental(); {
		if len(links) == maxChainLinks {
			return nil, fmt.Errorf("it has more than %d links, which is the limit, or they form a circle", maxChainLinks)
		}
		parent, err := manifestOf(link.ParentAt())
		if err != nil {
			return nil, err
		}
		if parent.SHA256 != link.Parent.SHA256 {
			return nil, fmt.Errorf("%s is not the file that %s was made from: its checksum differs", parent.At, link.At)
		}
		if isEncrypted(parent.At) != isEncrypted(link.At) {
			return nil, fmt.Errorf("only one of %s and %s is encrypted, and no backup makes such a chain", parent.At, link.At)
		}
		links = append(links, parent)
		link = parent
	}
	slices.Reverse(links)
	return links, nil
}

// explain says what the failure to read one link means for a restore of the chain.
func (c chain) explain(link Archive, err error) error {
	last := c.last()
	if err == nil || link.At == last.At || errors.Is(err, encryption.ErrNoKey) {
		return err
	}
	return explainBreak(last, err)
}

func explainBreak(last Archive, err error) error {
	return fmt.Errorf("%s is an incremental backup, and an earlier link of its chain cannot be used: %w\n\n"+
		"Make that file readable again, or restore a backup from before it or from another chain; "+
		"cloudant_archives lists them", last.At, err)
}

// newestLinks knows which link of a chain has the newest state of each document.
//
// A link has every leaf of each of its documents, and an older link's must be left out. The server
// cuts long histories, so it may not see that they were superseded, and would keep them as conflicts.
type newestLinks struct {
	// byID is nil for a chain of one. It has no entry for a document that only the full archive has.
	byID *transfer.Table[int]
}

// index reads the ids in the chain's incrementals. The caller must close the result.
func (c chain) index(ctx context.Context, store Store) (newestLinks, error) {
	if len(c) < 2 {
		return newestLinks{}, nil
	}
	byID, err := transfer.NewTable[int]()
	if err != nil {
		return newestLinks{}, err
	}
	for number := 1; number < len(c); number++ {
		err := eachRevision(ctx, store, c[number].At, func(id, _ string) error { return byID.Put(id, number) })
		if err != nil {
			byID.Close()
			return newestLinks{}, c.explain(c[number], err)
		}
	}
	return newestLinks{byID: &byID}, nil
}

// keeps reports whether a restore takes a document from the link with a number.
func (n newestLinks) keeps(link int, id string) (bool, error) {
	if n.byID == nil {
		return true, nil
	}
	newest, err := n.byID.Get(id)
	if newest == nil {
		return link == 0, err
	}
	return *newest == link, err
}

func (n newestLinks) close() {
	if n.byID != nil {
		n.byID.Close()
	}
}
