package testenv

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"strconv"
	"strings"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"
)

// Bucket exists on every S3 server that StartS3 returns.
const Bucket = "backups"

// S3 is a real SeaweedFS server.
type S3 struct {
	process
	URL, AccessKeyID, SecretAccessKey string
	Client                            *minio.Client
}

// StartS3 starts a server on free loopback ports.
func StartS3(ctx context.Context) (*S3, error) {
	program, err := Tool(ctx, "weed")
	if err != nil {
		return nil, err
	}
	folder, err := os.MkdirTemp("", "seaweedfs-")
	if err != nil {
		return nil, err
	}
	port := strconv.Itoa(freePort())
	s := &S3{URL: "http://127.0.0.1:" + port, AccessKeyID: "test-key", SecretAccessKey: fmt.Sprintf("secret-%x", rand.Uint64())}
	arguments := []string{"server", "-s3", "-dir=" + folder, "-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-master.telemetry=false", "-s3.port.iceberg=0", "-s3.port=" + port,
		"-master.volumeSizeLimitMB=256", "-volume.max=100", "-volume.minFreeSpace=0"}
	for _, part := range []string{"master", "volume", "filer"} {
		arguments = append(arguments, fmt.Sprintf("-%s.port=%d", part, freePort()))
	}
	s.folder, s.command = folder, exec.CommandContext(context.WithoutCancel(ctx), program, arguments...)
	s.command.Env = append(os.Environ(), s.Environment(s.URL)...)
	if s.Client, err = minio.New("127.0.0.1:"+port, &minio.Options{Creds: credentials.NewStaticV4(s.AccessKeyID, s.SecretAccessKey, ""), Region: "us-east-1", MaxRetries: 1}); err != nil {
		return nil, err
	}
	return s, s.start(func() error {
		_ = s.Client.MakeBucket(ctx, Bucket, minio.MakeBucketOptions{}) // it fails once the bucket exists; the write is the test
		_, err := s.Client.PutObject(ctx, Bucket, "ready", strings.NewReader("ready"), 5, minio.PutObjectOptions{})
		return err
	})
}

// Environment returns the settings that point the provider at the server, through the given URL.
func (s *S3) Environment(url string) []string {
	return []string{"AWS_ENDPOINT_URL=" + url, "AWS_REGION=us-east-1", "AWS_ACCESS_KEY_ID=" + s.AccessKeyID, "AWS_SECRET_ACCESS_KEY=" + s.SecretAccessKey}
}
