package cloudant

import "testing"

func TestIBMsHostNamesTellTheGeneration(t *testing.T) {
	for address, want := range map[string]int{
		"https://1f2e.c1.eu-de.cloudant.dataservices.appdomain.cloud":      2,
		"https://1F2E.c1.eu-de.Cloudant.DataServices.appdomain.cloud.:443": 2,
		"https://1f2e-bluemix.cloudantnosqldb.appdomain.cloud":             1,
		"https://shop.cloudant.com":                                        1,
		"https://example.com/cloudant.dataservices.appdomain.cloud":        0,
		"http://127.0.0.1:5984":                                            0,
	} {
		equal(t, generationOf(address), want)
	}
}
