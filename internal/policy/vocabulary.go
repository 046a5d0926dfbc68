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
		watchlist web webhook weekly wishlist work workflow workspace write yearly zone`)

	// There are too few months or environments to make a family. They are listed, in several
	// languages, because each multiplies whatever else differs between names.
	calendarWords = wordSet(`
		jan feb mar apr may jun jul aug sep oct nov dec january february march april june july
		august september october november december monday tuesday wednesday thursday friday
		saturday sunday

		januar februar maerz juni juli oktober dezember janvier fevrier mars avril juin juillet aout
		septembre octobre novembre decembre enero febrero marzo abril mayo junio julio agosto
		septiembre octubre noviembre diciembre gennaio febbraio aprile maggio giugno luglio
		settembre ottobre dicembre janeiro fevereiro maio junho julho setembro outubro novembro
		dezembro januari februari maart augustus`)

	environments = wordSet(`
		acceptance alpha beta blue canary demo dev develop development green hotfix integration
		live local nightly nonprod perf performance preprod preview prod production qa sandbox
		stage staging test testing training uat

		abnahme entwicklung produktion schulung developpement recette desarrollo produccion pruebas
		collaudo produzione sviluppo desenvolvimento homologacao producao acceptatie ontwikkeling
		productie`)

	previewWords = wordSet(`branch bugfix chore ci commit e2e feat feature fix mr pr preview sha`)

	// Continents, countries, the states of the USA, the cities of data centres, and languages.
	// Where a name has several words, each is listed.
	regions = wordSet(`
		africa america americas apac asia ap au br ca central de east emea es eu europe fr gb it jp
		latam middle na north northeast northwest oceania pacific south southeast southwest uk us west

		algeria arab arabia argentina australia austria bangladesh belgium brazil bulgaria canada
		chile china colombia croatia cyprus czech czechia denmark ecuador egypt emirates estonia
		finland france germany ghana greece hungary iceland india indonesia ireland israel italy
		japan kenya kingdom korea latvia lithuania luxembourg malaysia malta mexico morocco
		netherlands nigeria norway pakistan peru philippines poland portugal qatar republic romania
		russia saudi serbia singapore slovakia slovenia spain states sweden switzerland taiwan
		thailand turkey uae ukraine united uruguay usa venezuela vietnam zealand

		alabama alaska arizona arkansas california carolina colorado connecticut dakota delaware
		florida georgia hampshire hawaii idaho illinois indiana iowa island jersey kansas kentucky
		louisiana maine maryland massachusetts michigan minnesota mississippi missouri montana
		nebraska nevada ohio oklahoma oregon pennsylvania rhode tennessee texas utah vermont
		virginia washington wisconsin wyoming york

		amsterdam bahrain beijing berlin chennai chicago dallas delhi dubai dublin frankfurt helsinki
		hong hongkong houston hyderabad jakarta johannesburg kong london madrid melbourne milan
		montreal mumbai osaka oslo paris paulo saopaulo seattle seoul shanghai stockholm sydney
		tokyo toronto vienna warsaw zurich

		arabic bengali bulgarian catalan chinese croatian danish dutch english finnish french german
		greek hebrew hindi hungarian indonesian italian japanese korean norwegian persian polish
		portuguese romanian russian spanish swedish thai turkish ukrainian vietnamese`)

	// Ordinary words that are also found before a firm's own word, as in north-wind.
	firmOpenings = wordSet(`blue central cloud east global green new north south united west`)

	// Known subjects that are also found after it, as in woodgrove-bank.
	firmEndings = wordSet(`bank company finance group health media network research services systems works`)

	// What a number after it counts, in place of an owner.
	numberedThings = wordSet(`
		backup batch block bucket build chunk dump export import issue job migration page part
		partition pipeline pool port postcode pr range release rev run segment seq shard slot
		snapshot test ticket version zip`)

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
