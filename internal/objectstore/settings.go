package objectstore

import (
	"cmp"
	"errors"
	"net/url"
	"os"
	"strings"
)

// Settings reach an S3 service. Empty ones come from the AWS_* variables.
type Settings struct {
	Endpoint        string
	Region          string
	AccessKeyID     string
	SecretAccessKey string
	// Profile is one of the AWS CLI's.
	Profile string
	// APIKey is an IBM Cloud one, and AuthURL the IAM service that takes it.
	APIKey  string
	AuthURL string
	// AllowExpiration lets a database be deleted although the bucket will in time delete its archive.
	AllowExpiration bool
}

// endpoint returns the service's address. There is no default:
// guessing one would send data to the wrong company.
func (s Settings) endpoint() (*url.URL, error) {
	text := cmp.Or(s.Endpoint, os.Getenv("AWS_ENDPOINT_URL_S3"), os.Getenv("AWS_ENDPOINT_URL"))
	if text != "" && !strings.Contains(text, "://") {
		text = "https://" + text
	}
	address, err := url.Parse(text)
	if err != nil || address.Host == "" || strings.Trim(address.Path, "/") != "" {
		return nil, errors.New("s3:// needs an endpoint with no path, " +
			"such as https://s3.us-south.cloud-object-storage.appdomain.cloud; " +
			"set the provider's object_storage.endpoint, or AWS_ENDPOINT_URL")
	}
	return address, nil
}

func (s Settings) region() string {
	return cmp.Or(s.Region, os.Getenv("AWS_REGION"), os.Getenv("AWS_DEFAULT_REGION"))
}
