package policy

import "strings"

// The word lists are model-written. A word missing from ordinaryWords can cause
// a false alarm, so that list is the long one.
var (
	ownerWords = wordSet(`
		user usr uid userid customer cust client tenant device account acct member person patient
		org organization organisation company employee student subscriber merchant driver player
		sensor`)

	ordinaryWords = wordSet(`
		360 2fa a11y b2b b2c base64 e2e i18n ipv4 ipv6 k8s l10n log4j oauth2 s3 sha256 utf8 x509

		access acl action active activity address admin agent agreement alarm alert alias all
		analysis analytic answer api app application approval archive archived area article asset
		attribute audit auth avatar backup badge balance bank base basket batch behavior behaviour
		beta billing bio block blog blue board book bookmark bot bucket budget by cache calendar
		call campaign canary card care cart case catalog catalogue category cell center centre cert
		change channel chat check checkout churn claim class click cloud cluster code cohort cold
		command comment common config consent contact content context contract cookie copy core cost
		count counter country coupon credential credit crm current daily dashboard data database db
		default demo desk detail dev diagnostic digest directory discount doc document domain draft
		edge email entry env error event experience export external favorite favourite feature feed
		feedback file filter finance firmware flag fleet flow folder follow follower form fraud
		friend gateway geo global goal graph green group guest guide health heartbeat help history
		home hot hourly hub id identity image import inbox index info input insight internal
		inventory invite invoice issue item job journal journey key kyc label lead ledger legacy
		level library licence license lifecycle like limit link list live local locale lock log
		login lookup loyalty mail main map master media message meta metadata metric mfa mirror
		mobile model monitor monthly name network new news note offer old order otp outbox output
		page part partition password payment payroll photo plan point policy pool portal post pref
		presence preview price primary privacy private prod product profile progress project
		property public purchase push qa query queue quota quote rank raw read receipt record refund
		region registry replica report request research resource result return review reward risk
		role root rule sale sample sandbox schedule schema score search secondary secret security
		segment server service session set setup shadow shard share shared sign signal signup site
		slot sms snapshot social source space sso stage stat state status storage store story stream
		success summary super support survey sync system table tag task tax team telemetry temp
		template test theme ticket tier time timeline tmp token tool topic trace traffic trial twin
		type uat update upload usage value vault version video view visit vote voucher wallet
		watchlist web webhook weekly wishlist work workflow workspace write yearly zone

		africa america apac asia ap au br ca central de east emea es eu europe fr gb it jp latam na
		north south uk us west

		jan feb mar apr may jun jul aug sep oct nov dec january february march april june july
		august september october november december`)

	// What a number after it counts, in place of an owner.
	numberedThings = wordSet(`
		backup batch block bucket build chunk dump export import issue job migration page part
		partition pool port postcode pr release rev run segment seq shard slot snapshot test ticket
		version zip`)

	namesThatAreWords = wordSet(`frank grace jack jan mark max miles pat rob sue will`)

	givenNames = wordSet(`
		aaron adam agnes ahmed aisha alex ali alice amelia amir amy ana andrea andreas andrew anna
		anne arjun ben bob brian carl carlos carol charles charlie chen chris clara dan daniel dave
		david diana diego dmitri elena eli elizabeth ella emily emma eric erin eva eve fatima felix
		frank george giles grace hana hannah hans heidi helen henry hugo ian ines irene isaac ivan
		jack jacob jacques james jan jane jdoe jens jim joe john jones jorge jose joseph juan judy
		jules julia julie karen kate ken kevin kim lars laura lee lena leo li liam lily linda lisa
		liz lucas lucy luis luke marco marcos maria mark mary matt max maya mei mia michael mike
		miles ming mohammed moses nadia nancy nick niels nina noah nora olga olivia omar oscar pat
		paul pedro peter priya raj ravi richard rob robert rosa ruth sam sara sarah sofia sophie
		steve sue susan thomas tim tom victor wei wendy will williams yuki yves zoe`)
)

func wordSet(words string) map[string]bool {
	set := map[string]bool{}
	for _, w := range strings.Fields(words) {
		set[w] = true
	}
	return set
}
