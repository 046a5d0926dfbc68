package cloudant

import "testing"

func TestOneServerHasSeveralSpellings(t *testing.T) {
	const own = "https://shop.cloudantnosqldb.appdomain.cloud"
	for address, same := range map[string]bool{
		"https://SHOP.cloudantnosqldb.appdomain.cloud:443/":     true,
		"https://shop.private.cloudantnosqldb.appdomain.cloud/": true,
		"https://shop.cloudant.com/":                            true,
		"https://other.cloudant.com/":                           false,
		"https://shop.cloudant.com:8443/":                       false,
		"https://shop.example/":                                 false,
	} {
		if got := plainServer(address) == plainServer(own); got != same {
			t.Errorf("%s: the same is %t", address, got)
		}
	}
}
