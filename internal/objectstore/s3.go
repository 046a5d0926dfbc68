package objectstore

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"strings"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"
)

const (
	// One part is held in memory, so parts are as small as S3 allows.
	minPartSize = 5 << 20
	maxParts    = 9_000
	maxRetries  = 5
)

// Settings reach an S3 service. Empty ones come from the AWS_* variables.
type Settings struct {
	Endpoint, Region, AccessKeyID, SecretAccessKey string
}

type s3 struct{ client *minio.Client }

func newS3(s Settings) (Store, error) {
	// There is no default endpoint: guessing one would send data to the wrong company.
	endpoint := cmp.Or(s.Endpoint, os.Getenv("AWS_ENDPOINT_URL_S3"), os.Getenv("AWS_ENDPOINT_URL"))
	if endpoint != "" && !strings.Contains(endpoint, "://") {
		endpoint = "https://" + endpoint
	}
	address, err := url.Parse(endpoint)
	if err != nil || address.Host == "" || strings.Trim(address.Path, "/") != "" {
		return nil, errors.New("s3:// needs an endpoint with no path, such as https://s3.us-south.cloud-object-storage.appdomain.cloud; set the provider's object_storage.endpoint, or AWS_ENDPOINT_URL")
	}
	id, secret := cmp.Or(s.AccessKeyID, os.Getenv("AWS_ACCESS_KEY_ID")), cmp.Or(s.SecretAccessKey, os.Getenv("AWS_SECRET_ACCESS_KEY"))
	if id == "" || secret == "" {
		return nil, errors.New("s3:// needs HMAC keys; set access_key_id and secret_access_key in the provider's object_storage, or AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY")
	}
	token := ""
	if s.AccessKeyID == "" {
		token = os.Getenv("AWS_SESSION_TOKEN")
	}
	client, err := minio.New(address.Host, &minio.Options{
		Creds:      credentials.NewStaticV4(id, secret, token),
		Secure:     address.Scheme != "http",
		Region:     cmp.Or(s.Region, os.Getenv("AWS_REGION"), os.Getenv("AWS_DEFAULT_REGION")),
		MaxRetries: maxRetries,
	})
	return s3{client}, err
}

func keyOf(at Location) string { return strings.TrimPrefix(at.Path, "/") }

// Put sends plain bodies with Content-MD5; some services refuse chunked signatures.
func (s s3) Put(ctx context.Context, at Location, content io.Reader, sizeHint int64) error {
	size := int64(-1)
	if sized, ok := content.(interface{ Size() int64 }); ok {
		size = sized.Size()
	}
	_, err := s.client.PutObject(ctx, at.Bucket, keyOf(at), content, size, minio.PutObjectOptions{
		PartSize:       uint64(max(minPartSize, sizeHint/maxParts)), //nolint:gosec // max makes it positive
		SendContentMd5: true, DisableContentSha256: true,
	})
	return describe("write", at, err)
}

func (s s3) Open(ctx context.Context, at Location) (io.ReadCloser, error) {
	body, _, _, err := minio.Core{Client: s.client}.GetObject(ctx, at.Bucket, keyOf(at), minio.GetObjectOptions{})
	return body, describe("read", at, err)
}

func (s s3) List(ctx context.Context, folder Location) ([]Location, error) {
	var found []Location
	for object := range s.client.ListObjectsIter(ctx, folder.Bucket, minio.ListObjectsOptions{Prefix: strings.TrimPrefix(keyOf(folder)+"/", "/"), Recursive: true}) {
		if object.Err != nil {
			return nil, describe("list", folder, object.Err)
		}
		found = append(found, Location{folder.Bucket, "/" + object.Key})
	}
	return found, ctx.Err()
}

func (s s3) Remove(ctx context.Context, at Location) error {
	return describe("remove", at, s.client.RemoveObject(ctx, at.Bucket, keyOf(at), minio.RemoveObjectOptions{}))
}

func describe(verb string, at Location, err error) error {
	switch {
	case err == nil:
		return nil
	case minio.ToErrorResponse(err).Code == minio.NoSuchKey:
		return fmt.Errorf("%s: %w", at, ErrNotFound)
	default:
		return fmt.Errorf("cannot %s %s: %w", verb, at, err)
	}
}
