package series

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"
)

var detectedAt = time.Date(2026, time.March, 1, 0, 0, 0, 0, time.UTC)

func TestDetect(t *testing.T) {
	for names, want := range map[string]string{
		"events_2024_01 events_2024_02 events orders":        "events month  2",
		"events_2024_11 events_2025_01":                      "events month  2",
		"events_2024_11 events_2024_12 events_2024_13":       "events month  2",
		"logs-20240131 logs-20240201":                        "logs day {prefix}-{yyyy}{mm}{dd} 2",
		"logs_2024_01_01 logs_2024_01_02 logs_2024_02_01":    "logs day  3",
		"logs_2024_01_01 logs_2024_02_01":                    "logs month {prefix}_{yyyy}_{mm}_01 2",
		"logs_30-01-2024 logs_31-01-2024":                    "logs day {prefix}_{dd}-{mm}-{yyyy} 2",
		"logs_01-30-2024 logs_01-31-2024":                    "logs day {prefix}_{mm}-{dd}-{yyyy} 2",
		"iotp_k2m9xq_a_2024-w07 iotp_k2m9xq_a_2024-w08":      "iotp_k2m9xq_a week {prefix}_{yyyy}-w{ww} 2",
		"w_2024_11 w_2024_12 w_2024_13 w_2024_14":            "w week {prefix}_{yyyy}_{ww} 4",
		"tax_q4_2024 tax_q1_2025":                            "tax quarter {prefix}_q{q}_{yyyy} 2",
		"tax_2024_q4 tax_2025_q1":                            "tax quarter  2",
		"sales2024 sales2025":                                "sales year {prefix}{yyyy} 2",
		"m_y2024m01 m_y2024m02":                              "m month {prefix}_y{yyyy}m{mm} 2",
		"a/2024/01/raw a/2024/02/raw":                        "a month {prefix}/{yyyy}/{mm}/raw 2",
		"e_2023 e_2024 e_2025_01 e_2025_02":                  "e year  2; e month  2",
		"e_2024_01 e_2024_02 e_eu_2024_01 e_eu_2024_02":      "e month  2; e_eu month  2",
		"t2019_2024_01 t2019_2024_02 t2020_2024_01":          "t2019 month  2",
		"events_2024_01":                                     "",
		"backup_20240131 backup_20240607":                    "",
		"user-2019 user-2020 user-7731":                      "",
		"shop_1001 shop_1002 shop_001 shop_002":              "",
		"order_202401 order_202402 order_202477 order_20248": "order month {prefix}_{yyyy}{mm} 2",
		"id_202401 id_202402 id_202477 id_202488":            "",
		"backup_1700000000 backup_1700000001":                "",
	} {
		var got []string
		for _, p := range Detect(strings.Fields(names), detectedAt) {
			got = append(got, fmt.Sprintf("%s %s %s %d", p.Prefix, p.Period, p.Format, len(p.Members)))
		}
		if strings.Join(got, "; ") != want {
			t.Errorf("%s gives %q, want %q", names, got, want)
		}
	}
}

func TestDetectedSeriesHaveTheMembersThatAnImportTakes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		var names []string
		var made [][]string
		for _, prefix := range []string{"a", "a_b", "c7x"} {
			period := Period(Periods[random.IntN(len(Periods))])
			format := strings.ReplaceAll(defaultFormats[period], "_", []string{"_", "-", "/", ""}[random.IntN(4)])
			naming, err := NewNaming(prefix, period, format)
			if err != nil {
				t.Fatal(err)
			}
			last := period.Box(detectedAt) - Box(random.IntN(5))
			members, _ := naming.Names(last-1-Box(random.IntN(25)), last)
			names = append(names, members...)
			made = append(made, members)
		}

		proposals := Detect(names, detectedAt)
		if len(proposals) != len(made) {
			t.Fatalf("%q gives %v", names, proposals)
		}
		for _, p := range proposals {
			naming, err := NewNaming(p.Prefix, p.Period, p.Format)
			wasMade := slices.ContainsFunc(made, func(members []string) bool { return slices.Equal(members, p.Members) })
			if err != nil || !wasMade || !slices.Equal(naming.Members(names), p.Members) {
				t.Fatalf("%q gives %v, with %v", names, p, err)
			}
		}
	}
}
