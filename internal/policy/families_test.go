package policy

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"
)

// The names and their verdicts are model-labelled.
const (
	people = "maya kim lars priya james tom ines omar wei zoe"
	firms  = `acme globex initech umbrella hooli stark wayne wonka tyrell soylent cyberdyne aperture contoso
		fabrikam litware proseware vandelay dunder oscorp gringotts monarch nakatomi weyland ibm boeing`
	germanFirms = `mueller-bau schmidt-gmbh weber-druck becker-stahl hoffmann-kg koch-logistik richter-ag
		klein-elektro wolf-holz neumann-glas schwarz-textil zimmermann-dach braun-optik krueger-farben
		hartmann-reisen lange-metall werner-garten krause-moebel lehmann-auto koehler-papier huber-milch
		kaiser-brot fuchs-technik peters-werft scholz-verlag`
	nouns = `orders invoices carts payments refunds reviews products prices coupons tickets messages
		sessions profiles uploads reports alerts claims contracts invites quotes receipts rewards
		schedules surveys tasks videos vouchers wallets webhooks wishlists`
	germanNouns = `bestellung rechnung warenkorb zahlung lieferung bewertung produkt preis gutschein lager
		nachricht sitzung profil bericht vertrag angebot quittung umfrage aufgabe termin katalog steuer
		versand einkauf verkauf mahnung kasse filiale rabatt inventur`
)

type generator func(random *rand.Rand, i int) string

func randomOf(alphabet string, length int) generator {
	return func(random *rand.Rand, _ int) string {
		text := make([]byte, length)
		for i := range text {
			text[i] = alphabet[random.IntN(len(alphabet))]
		}
		return string(text)
	}
}

func randomHex(length int) generator { return randomOf(digits+hexLetters, length) }

func joined(separator string, parts ...generator) generator {
	return func(random *rand.Rand, i int) string {
		var texts []string
		for _, part := range parts {
			texts = append(texts, part(random, i))
		}
		return strings.Join(texts, separator)
	}
}

func uuid(separator string) generator {
	return joined(separator, randomHex(8), randomHex(4), randomHex(4), randomHex(4), randomHex(12))
}

func counting(format string, from, step int) generator {
	return func(_ *rand.Rand, i int) string { return fmt.Sprintf(format, from+i*step) }
}

func dated(layout string, step time.Duration) generator {
	return func(_ *rand.Rand, i int) string {
		return time.Date(2024, 1, 15, 3, 7, 9, 0, time.UTC).Add(time.Duration(i) * step).Format(layout)
	}
}

func listed(words string) generator {
	return func(_ *rand.Rand, i int) string { return strings.Fields(words)[i] }
}

func crossed(firsts, separator, seconds string) generator {
	return func(_ *rand.Rand, i int) string {
		a, b := strings.Fields(firsts), strings.Fields(seconds)
		return a[i%len(a)] + separator + b[i/len(a)]
	}
}

// The designs that a family's databases get.
const (
	none      = ""
	same      = "same"
	different = "different"
)

type familyCase struct {
	pattern string
	count   int
	part    generator
	design  string
}

func (c familyCase) names(seed uint64) []string {
	random := rand.New(rand.NewPCG(seed, 18))
	var all []string
	for i := range c.count {
		all = append(all, strings.Replace(c.pattern, "*", c.part(random, i), 1))
	}
	return all
}

func (c familyCase) signature(name string) string {
	if c.design == different {
		return name
	}
	return c.design
}

// verdicts says whether a plan that creates the names fails, and whether an audit of them finds anything.
func (c familyCase) verdicts(names []string) (planFails, auditFinds bool) {
	tally := NewTally(1000)
	designs := map[string][]string{}
	for _, name := range names {
		if CheckDatabaseName(name) != nil {
			return true, true
		}
		planFails = tally.Record(TallyEntry{Key: name, Creates: []string{name}}).Family != nil || planFails
		if c.design != none {
			designs[name] = []string{c.signature(name)}
			planFails = tally.RecordDesign(Design{Database: name, Signature: c.signature(name)}) != nil || planFails
		}
	}
	return planFails, len(GroupByFamily(names, designs)) > 0
}

func expectVerdict(t *testing.T, refused bool, cases []familyCase) {
	t.Helper()
	for _, test := range cases {
		for seed := range uint64(5) {
			names := test.names(seed)
			if planFails, auditFinds := test.verdicts(names); planFails != refused || auditFinds != refused {
				t.Errorf("the plan fails: %t; the audit finds it: %t; for %v", planFails, auditFinds, names)
				break
			}
		}
	}
}

const (
	day    = 24 * time.Hour
	base36 = digits + "abcdefghijklmnopqrstuvwxyz"
)

func TestFamiliesThatAreRefused(t *testing.T) {
	expectVerdict(t, true, []familyCase{
		{"orders_*", 200, uuid("-"), none},
		{"orders_*", 10, uuid("-"), none},
		{"bestellungen/*/archiv", 10, uuid("_"), none},
		{"t*", 10, uuid("-"), none},
		{"orders_*_2026_01", 10, uuid("-"), none},
		{"orders_*", 25, randomHex(32), none},
		{"pedidos-*", 12, randomHex(12), none},
		{"kehu*", 10, randomHex(24), none},
		{"zamowienia+*", 14, randomOf(base36, 20), none},
		{"chumon$*", 10, randomOf(base36, 26), none},
		{"capteur_*", 12, joined("-", randomHex(2), randomHex(2), randomHex(2), randomHex(2), randomHex(2), randomHex(2)), none},
		{"orders_*", 25, randomOf(digits, 6), none},
		{"orders_*", 25, counting("%d", 100001, 1), none},
		{"orders_*", 25, counting("%06d", 1, 1), none},
		{"siparis*", 10, counting("%d", 48213, 7), none},
		{"sms/+*", 12, counting("4917%d", 21340987, 1013), none},
		{"zaehler-*-werte", 10, counting("35693803%d", 5643809, 31), none},
		{"users_*", 10, uuid("-"), none},

		{"orders_*", 25, listed(firms), same},
		{"*-orders-prod", 25, listed(firms), same},
		{"auftraege/*", 25, listed(germanFirms), same},
		{"commandes-*-archive", 25, listed(germanFirms), same},
		{"orders_*", 25, crossed("north south east west blue", "-", "wind star field gate bridge"), same},
		{"loja+*", 25, crossed("padaria oficina farmacia mercado livraria", "_", "silva santos costa sousa lopes"), same},
		{"orders_*", 25, randomHex(8), same},
		{"orders_*", 25, counting("%d", 4711, 13), same},
		{"orders_*", 25, counting("c%d", 4711, 1), same},

		{"user-*", 10, listed(people), none},
		{"*_tenant_orders", 10, listed(firms), none},
		{"app_notes$*", 10, listed("jsmith kdoe admin jennings x9 zed qq7 vasquez li 42"), none},
		{"customer-*", 12, listed(`acme globex initech hooli contoso litware
			north-wind south-wind blue-yonder stark-industries woodgrove-bank fourth-coffee`), none},
	})
}

func TestFamiliesThatPass(t *testing.T) {
	const (
		stages   = "dev test staging prod qa"
		ibm      = "us-south us-east eu-de eu-gb eu-es jp-tok jp-osa au-syd"
		amazon   = "us-east-1 us-west-2 eu-west-1 eu-central-1 ap-south-1 ap-northeast-1 sa-east-1 ca-central-1"
		azure    = "westeurope northeurope eastus2 westus japaneast uksouth brazilsouth australiaeast"
		cities   = "dallas frankfurt london tokyo sydney toronto madrid osaka"
		laender  = "bayern hessen sachsen bremen hamburg saarland thueringen brandenburg"
		monate   = "januar februar maerz april mai juni juli august september oktober november dezember"
		nations  = "ar at au be br ca ch cl cn cz de dk es fi fr gb gr hu ie il in it jp kr mx nl no nz pl pt"
		alphabet = "a b c d e f g h i j k l m n o p q r s t u v w x y z"
	)
	expectVerdict(t, false, []familyCase{
		{"orders_*", 9, uuid("-"), same},
		{"orders_*", 24, listed(firms), same},
		{"orders_*", 25, listed(firms), different},
		{"orders_*", 25, listed(firms), none},
		{"user-*", 9, listed(people), same},
		{"team-*", 10, listed(people), same},
		{"app_notes$*", 9, listed("jsmith kdoe admin jennings x9 zed qq7 vasquez li"), none},
		{"orders_*", 40, crossed("acme globex initech umbrella hooli stark wayne wonka", "_", stages), same},

		{"shop_*", 30, listed(nouns), none},
		{"shop_*", 30, listed(nouns), different},
		{"shop_*", 30, listed(nouns), same}, // a module may give them all an index on type
		{"user_*", 30, listed(nouns), none},
		{"laden_*", 30, listed(germanNouns), none},
		{"laden-*", 30, listed(germanNouns), different},
		{"user_*_a1b2c3d", 30, listed(nouns), different},
		{"user_*_results", 9, listed(germanNouns), none},

		{"users_shard_*", 40, counting("%02d", 0, 1), same},
		{"users_shard_*", 40, counting("%d", 10001, 1), same},
		{"shop_*", 500, counting("%d", 0, 1), same},
		{"kunden-teil*", 40, counting("%03d", 0, 1), same},
		{"events_*", 64, counting("%05d-of-00064", 0, 1), same},
		{"events_*", 64, counting("shard%02dof64", 0, 1), same},
		{"mail/*", 256, counting("%02x", 0, 1), same},
		{"index_*", 26, listed(alphabet), same},
		{"blocks_*", 40, counting("%d", 15000000, 50000), same},
		{"mychannel_cc$$p*", 26, listed(alphabet), none},
		{"mychannel__lifecycle$$p_implicit_org_$org*$m$s$p", 20, counting("%d", 1, 1), none},

		{"events_*", 40, dated("2006_01", 31*day), same},
		{"events_*", 40, dated("200601", 31*day), same},
		{"events-*", 40, dated("20060102", day), same},
		{"events*", 40, dated("060102", day), same},
		{"mesures/*", 40, dated("02012006", day), same},
		{"medidas_*", 40, dated("020106", day), same},
		{"logs_*", 40, dated("2006002", day), same},
		{"logs_*", 40, dated("0102", day), same},
		{"logs_*", 40, dated("2006010215", time.Hour), same},
		{"trace*", 40, dated("200601021504", time.Hour), same},
		{"dump_*", 40, dated("20060102t150405z", 7001*time.Second), same},
		{"sicherung_*", 40, dated("20060102_150405", 1001*time.Second), same},
		{"sicherung_*", 40, dated("06-01-02-15-04-05", 1001*time.Second), same},
		{"logs$*", 40, dated("2006_01", 31*day), same},
		{"device_*", 40, dated("2006_01_02", day), same},
		{"logs_*", 40, counting("%d", 202401, 1), same},
		{"logs_*", 40, counting("%d", 1700000000, 86400), same},
		{"logs_*", 40, counting("%d", 1700000000123, 86400000), same},
		{"plan_*", 40, crossed("fy16 fy17 fy18 fy19 fy20 fy21 fy22 fy23 fy24 fy25", "", "q1 q2 q3 q4"), same},
		{"messwerte_*", 36, crossed(monate, "_", "2023 2024 2025"), same},
		{"messwerte_*", 36, crossed(monate, "", "2023 2024 2025"), same},
		{"messwerte_*", 96, crossed(monate, "_", laender), same},

		{"orders_*", 40, crossed(stages, "_", ibm), same},
		{"customers-*", 40, crossed(stages, "-", amazon), same},
		{"orders/*", 40, crossed(azure, "/", stages), same},
		{"users_*", 40, crossed(stages, "_", cities), same},
		{"bestellungen_*", 32, crossed("entwicklung test abnahme produktion", "_", laender), same},
		{"customers_*", 30, listed(nations), same},

		{"users-*", 20, randomHex(7), same},
		{"users-*", 20, randomHex(4), same},
		{"shop-preview-*", 40, randomHex(40), same},
		{"web-*", 40, joined("-", counting("pr%d", 24321, 3), randomHex(7)), same},
		{"shop-feature-*", 25, listed(germanFirms), same},
	})
}

func TestOnePreviewEnvironmentPassesWhateverItsSuffix(t *testing.T) {
	for _, length := range []int{4, 7, 8, 40} {
		for _, name := range (familyCase{pattern: "users-*", count: 2000, part: randomHex(length)}).names(1) {
			if v := CheckDatabaseName(name); v != nil {
				t.Error(v.Message)
			}
		}
	}
}

func TestTheAuditNamesAFamilyByItsNarrowestPattern(t *testing.T) {
	names := familyCase{pattern: "eu_orders_*_live", count: 25, part: listed(firms)}.names(1)
	designs := map[string][]string{}
	for _, name := range names {
		designs[name] = []string{same}
	}
	patterns := GroupByFamily(names, designs)
	for _, name := range names {
		if patterns[name] != "eu_orders_*_live" {
			t.Errorf("%s is in %q", name, patterns[name])
		}
	}
}
