//go:build unix

package main

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"time"
)

// A decision is one job in three languages. Each gives the text verdict.
type decision struct {
	name, fzr, cel, expr string
	reads                []string
}

// A payment is what the decisions read. Paris spares expr the search for a zone.
type payment struct {
	Email   string         `json:"email"`
	Country string         `json:"country"`
	Amount  float64        `json:"amount"`
	At      time.Time      `json:"at"`
	Opened  time.Time      `json:"opened"`
	Paris   *time.Location `json:"-"`
}

var countries = strings.Fields("US CA MX BR GB FR DE ES IT NL SE PL IN JP KR AU NZ ZA KP IR")

func payments(paris *time.Location) []payment {
	random, list := rand.New(rand.NewPCG(1, 2)), make([]payment, 1000)
	users := []string{"ana.berg", "Tom_Okafor", "li.wei+shop", "84620175", "j.smith1987", "Maria.Rossi"}
	domains := []string{"shop.example", "Mail.example", "post.example", "corp.example", "Burner.example"}
	for i := range list {
		at := time.Unix(1798761600+random.Int64N(365*86400), 0).UTC()
		list[i] = payment{
			Email: users[random.IntN(len(users))] + "@" + domains[random.IntN(len(domains))], Country: countries[random.IntN(len(countries))],
			Amount: float64(random.IntN(300000)) / 100, At: at, Opened: at.Add(-time.Duration(random.IntN(400*24)) * time.Hour), Paris: paris,
		}
	}
	return list
}

func decisions() []decision {
	const output = "output verdict over (deny, review, allow)\n"
	return []decision{{
		name: "text", reads: []string{"email", "country"},
		fzr: "input email, country: name\n" + output + `if upper(country) in ("KP", "IR", "SY", "CU") then verdict is deny
else if ends_with(lower(email), "@burner.example") or matches(email, "^[0-9]{8,}@|[+][a-z]+@") then verdict is review
else verdict is allow`,
		cel: `country.upperAscii() in ["KP", "IR", "SY", "CU"] ? "deny" :
email.lowerAscii().endsWith("@burner.example") || email.matches("^[0-9]{8,}@|[+][a-z]+@") ? "review" : "allow"`,
		expr: `upper(Country) in ["KP", "IR", "SY", "CU"] ? "deny" :
(lower(Email) endsWith "@burner.example" || Email matches "^[0-9]{8,}@|[+][a-z]+@" ? "review" : "allow")`,
	}, {
		name: "time", reads: []string{"amount", "at", "opened"},
		fzr: "input amount\ninput at, opened: time\n" + output + `if at - opened < 30d and amount > 2000 then verdict is deny
else if weekday(at, "Europe/Paris") >= 6 or hour(at, "Europe/Paris") < 8 or hour(at, "Europe/Paris") >= 20 then verdict is review
else verdict is allow`,
		cel: `at - opened < duration("720h") && amount > 2000.0 ? "deny" :
at.getDayOfWeek("Europe/Paris") in [0, 6] || at.getHours("Europe/Paris") < 8 || at.getHours("Europe/Paris") >= 20 ? "review" : "allow"`,
		expr: `let local = At.In(Paris); At - Opened < duration("720h") && Amount > 2000 ? "deny" :
(int(local.Weekday()) in [0, 6] || local.Hour() < 8 || local.Hour() >= 20 ? "review" : "allow")`,
	}, tariff("table", countries, 5)}
}

// tariff is a table with a row for each of some countries and bands of amounts.
func tariff(name string, countries []string, bands int) decision {
	var table, cel, expr strings.Builder
	for i, country := range countries {
		for band := range bands {
			low, high, verdict := 3000*band/bands, 3000*(band+1)/bands, []string{"allow", "allow", "review", "deny"}[(i+band*band+i*band)%4]
			fmt.Fprintf(&table, "%q | %d..%d -> %s\n", country, low, high, verdict)
			fmt.Fprintf(&cel, "country == %q && amount >= %d.0 && amount <= %d.0 ? %q :\n", country, low, high, verdict)
			fmt.Fprintf(&expr, "Country == %q && Amount >= %d.0 && Amount <= %d.0 ? %q :\n", country, low, high, verdict)
		}
	}
	return decision{
		name: name, reads: []string{"country", "amount"}, cel: cel.String() + `"deny"`, expr: expr.String() + `"deny"`,
		fzr: "input country: name\ninput amount\noutput verdict over (deny, review, allow)\ntable first country, amount -> verdict {\n" + table.String() + "- | - -> deny\n}\n",
	}
}
