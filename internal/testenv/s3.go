package testenv

import (
	"context"
	"crypto/md5" //nolint:gosec // S3 asks for it
	"encoding/base64"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"
)

// Bucket exists on every S3 server that StartS3 returns.
const Bucket = "backups"

const region = "us-east-1"

// S3 is a real SeaweedFS server.
type S3 struct {
	process
	URL             string
	AccessKeyID     string
	SecretAccessKey string
	Client          *minio.Client
}

// StartS3 starts a server on free loopback ports.
func StartS3(ctx context.Context) (*S3, error) {
	program, err := Tool(ctx, "weed")
	if err != nil {
		return nil, err
	}
	port := freePort()
	host := fmt.Sprintf("127.0.0.1:%d", port)
	s := &S3{
		URL:             "http://" + host,
		AccessKeyID:     "test-key",
		SecretAccessKey: newPassword(),
	}
	s.Client, err = minio.New(host, &minio.Options{
		Creds:      credentials.NewStaticV4(s.AccessKeyID, s.SecretAccessKey, ""),
		Region:     region,
		MaxRetries: 1,
	})
	if err != nil {
		return nil, err
	}
	s.folder, err = os.MkdirTemp("", "seaweedfs-")
	if err != nil {
		return nil, err
	}
	s.command = exec.CommandContext(context.WithoutCancel(ctx), program, weedArguments(s.folder, port)...)
	s.command.Env = append(os.Environ(), s.Environment(s.URL)...)
	return s, s.start(func() error { return s.checkWritable(ctx) })
}

func weedArguments(folder string, port int) []string {
	return []string{
		"server",
		"-dir=" + folder,
		"-ip=127.0.0.1",
		"-ip.bind=127.0.0.1",
		"-s3",
		fmt.Sprintf("-s3.port=%d", port),
		"-s3.port.iceberg=0",
		fmt.Sprintf("-master.port=%d", freePort()),
		"-master.telemetry=false",
		"-master.volumeSizeLimitMB=256",
		fmt.Sprintf("-volume.port=%d", freePort()),
		"-volume.max=100",
		"-volume.minFreeSpace=0",
		fmt.Sprintf("-filer.port=%d", freePort()),
	}
}

// checkWritable makes the bucket, and fails until an object can be stored in it.
func (s *S3) checkWritable(ctx context.Context) error {
	_ = s.Client.MakeBucket(ctx, Bucket, minio.MakeBucketOptions{}) // it fails once the bucket exists
	content := strings.NewReader("ready")
	_, err := s.Client.PutObject(ctx, Bucket, "ready", content, content.Size(), minio.PutObjectOptions{})
	return err
}

// Environment returns the settings that point the provider at the server, through the given URL.
func (s *S3) Environment(url string) []string {
	return []string{
		"AWS_ENDPOINT_URL=" + url,
		"AWS_REGION=" + region,
		"AWS_ACCESS_KEY_ID=" + s.AccessKeyID,
		"AWS_SECRET_ACCESS_KEY=" + s.SecretAccessKey,
	}
}

// ExpiresIn is a layer that says of every object, as a bucket with an expiration rule does, when it will be deleted.
func ExpiresIn(days int) Layer {
	return func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		date := time.Now().AddDate(0, 0, days).Add(time.Hour).UTC().Format(http.TimeFormat)
		w.Header().Set("X-Amz-Expiration", fmt.Sprintf(`expiry-date=%q, rule-id="tidy"`, date))
		next.ServeHTTP(w, r)
	}
}

// WithRetention is a layer that refuses what a bucket with a retention policy does:
// a deletion, and an upload or its completion without the right Content-MD5.
func WithRetention(w http.ResponseWriter, r *http.Request, next http.Handler) {
	const refusal = `<Error><Code>%s</Code><Message>The bucket has a retention policy.</Message></Error>`
	isUpload := r.Method == http.MethodPut || r.Method == http.MethodPost && r.URL.Query().Has("uploadId")
	lacksChecksum := func(body []byte) bool {
		sum := md5.Sum(body) //nolint:gosec // S3 asks for it
		return isUpload && r.Header.Get("Content-MD5") != base64.StdEncoding.EncodeToString(sum[:])
	}
	if r.Method == http.MethodDelete && !r.URL.Query().Has("uploadId") {
		respond(w, http.StatusUnavailableForLegalReasons, fmt.Sprintf(refusal, "InvalidRequestForLegalReasons"))
		return
	}
	WhenBody(lacksChecksum, Reply(http.StatusBadRequest, fmt.Sprintf(refusal, "MissingDigest")))(w, r, next)
}
