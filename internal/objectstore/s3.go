package objectstore

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"
	"github.com/minio/minio-go/v7/pkg/lifecycle"
)

const (
	// One part is held in memory, so parts are as small as S3 allows.
	minPartSize = 5 << 20
	maxParts    = 9_000
	maxRetries  = 5
)

// s3 is the store of s3:// locations.
type s3 struct {
	client *minio.Client
	rules  *archiveRules
}

func newS3(settings Settings) (Store, error) {
	endpoint, err := settings.endpoint()
	if err != nil {
		return nil, err
	}
	secure := endpoint.Scheme != "http"
	transport, err := minio.DefaultTransport(secure)
	if err != nil {
		return nil, err
	}
	options := &minio.Options{
		Secure:     secure,
		Transport:  checksummed{transport},
		Region:     settings.region(),
		MaxRetries: maxRetries,
	}
	if apiKey := settings.apiKey(endpoint); apiKey != "" {
		options.Creds = credentials.NewStatic("", "", "", credentials.SignatureAnonymous)
		options.Transport, err = settings.newBearer(apiKey, options.Transport)
	} else {
		options.Creds, err = settings.keys(endpoint)
	}
	if err != nil {
		return nil, err
	}
	client, err := minio.New(endpoint.Host, options)
	return s3{
		client: client,
		rules:  &archiveRules{byBucket: map[string][]lifecycle.Rule{}},
	}, err
}

func keyOf(at Location) string {
	return strings.TrimPrefix(at.Path, "/")
}

// Put uploads an object: a small one in one request, and a large one in parts. It sends plain bodies
// with Content-MD5, since some services refuse chunked signatures, and buckets with retention need it.
func (s s3) Put(ctx context.Context, at Location, content io.Reader, sizeHint int64) (time.Time, error) {
	start, err := io.ReadAll(io.LimitReader(content, minPartSize))
	if err != nil {
		return time.Time{}, describe("write", at, err)
	}
	var body io.Reader = bytes.NewReader(start)
	size := int64(len(start))
	if size == minPartSize {
		body = io.MultiReader(body, content)
		size = -1
	}
	stored, err := s.client.PutObject(ctx, at.Bucket, keyOf(at), body, size, minio.PutObjectOptions{
		PartSize:             uint64(max(minPartSize, sizeHint/maxParts)), //nolint:gosec // max makes it positive
		SendContentMd5:       true,
		DisableContentSha256: true,
	})
	return stored.Expiration, describe("write", at, err)
}

func (s s3) Open(ctx context.Context, at Location) (io.ReadCloser, error) {
	body := &download{
		ctx:    ctx,
		client: minio.Core{Client: s.client},
		at:     at,
	}
	err := body.connect()
	if minio.ToErrorResponse(err).Code == "InvalidObjectState" {
		return nil, s.explainCold(ctx, at)
	}
	if err != nil {
		return nil, describe("read", at, err)
	}
	return body, nil
}

func (s s3) Stat(ctx context.Context, at Location) (Info, error) {
	object, err := s.client.StatObject(ctx, at.Bucket, keyOf(at), minio.StatObjectOptions{})
	info := Info{
		Size:     object.Size,
		ETag:     object.ETag,
		Modified: object.LastModified,
		Expires:  object.Expiration,
	}
	return info, describe("read", at, err)
}

func (s s3) List(ctx context.Context, folder Location) ([]Location, error) {
	options := minio.ListObjectsOptions{
		Prefix:    strings.TrimPrefix(keyOf(folder)+"/", "/"),
		Recursive: true,
	}
	var found []Location
	for object := range s.client.ListObjectsIter(ctx, folder.Bucket, options) {
		if object.Err != nil {
			return nil, describe("list", folder, object.Err)
		}
		found = append(found, Location{
			Bucket: folder.Bucket,
			Path:   "/" + object.Key,
		})
	}
	return found, ctx.Err()
}

func (s s3) Remove(ctx context.Context, at Location) error {
	err := s.client.RemoveObject(ctx, at.Bucket, keyOf(at), minio.RemoveObjectOptions{})
	return describe("remove", at, err)
}

// describe adds the operation and the location to an error, if there is one.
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
