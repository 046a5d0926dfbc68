package document

import (
	"context"
	"errors"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/jsonvalue"
)

// errLeaveAlone is how allow settles for the stored document. put returns it with that one's revision.
var errLeaveAlone = errors.New("the stored document stays")

// put writes a document and returns its revision. If the server has another
// revision than the write expects, allow may refuse to go on from its body.
func put(
	ctx context.Context, client *cloudant.Client, write cloudant.Write, allow func(stored jsonvalue.Value) error,
) (string, error) {
	var rev string
	err := cloudant.RetryConflicts(ctx, func() error {
		var putErr error
		rev, putErr = client.PutDocument(ctx, write)
		if !cloudant.IsConflict(putErr) {
			return putErr
		}

		stored, err := client.Document(ctx, write.Database, write.ID)
		if cloudant.IsNotFound(err) {
			write.Rev = "" // it has been deleted, so the next try creates it
			return putErr
		}
		if err != nil {
			return err
		}

		rev = stored.Rev()
		body := bodyOf(stored.Value)
		if err := allow(body); err != nil {
			return err
		}
		if jsonvalue.Equal(body, write.Body) {
			return nil
		}
		write.Rev = stored.Rev()
		return putErr
	})
	return rev, err
}
