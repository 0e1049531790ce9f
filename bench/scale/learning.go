package main

import (
	"archive/zip"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/parquet-go/parquet-go"
)

// learning are the subjects in which a model is tuned or induced, or its data are binary.
var learning = []subject{
	{name: "params", small: 3, large: 50, files: params, jobs: append(slices.Clip(plainJobs), toC,
		job{"tune, three epochs", "fzr train model.fzr one.jsonl --minimise cost --steps 20 --epochs 3 -o tuned.fzr"})},
	{name: "steps", small: 100, large: 20_000, files: steps, jobs: []job{
		{"run", "fzr run model.fzr one.jsonl --steps $(cat steps)"},
		{"explain", "fzr explain model.fzr one.jsonl --steps $(cat steps)"},
		{"trace", "fzr show model.fzr one.jsonl --view trace --steps $(cat steps)"},
		{"test", "fzr test model.fzr"},
		{"tune, one epoch", "fzr train model.fzr one.jsonl --minimise cost --steps $(cat steps) --epochs 1 -o tuned.fzr"},
	}},
	{name: "columns of 1000 rows", small: 4, large: 30, files: columns, setUp: []string{"fzr induce data.csv --target y -o model.fzr"}, jobs: []job{
		{"induce numbers", "fzr induce data.csv --target y -o again.fzr"},
		{"induce classes", "fzr induce data.csv --target kind --ignore y -o again.fzr"},
		{"find groups", "fzr train groups.fzr data.csv -o again.fzr"},
		{"check, induced", "fzr check model.fzr"},
		{"explain, induced", "fzr explain model.fzr data.csv"},
		{"show importance", "fzr show model.fzr --view importance"},
	}},
	{name: "texts in a column", small: 5, large: 200, files: levels, jobs: []job{
		{"induce", "fzr induce data.csv --target y -o model.fzr"},
	}},
	{name: "classes to induce", small: 2, large: 5, files: manyClasses, jobs: []job{
		{"induce", "fzr induce data.csv --target kind -o model.fzr"},
	}},
	{name: "objects for weighted cells", small: 40, large: 200, files: objects, jobs: []job{
		{"induce", "fzr induce data.jsonl --target kind -o cells.fzr"},
	}},
	{name: "binary rows", small: 100, large: 20_000, files: binaryRows, jobs: []job{
		{"run, Parquet", "fzr run model.fzr data.parquet"},
		{"run, .xlsx", "fzr run model.fzr data.xlsx"},
	}},
}

// params are the gains of loops that run side by side.
func params(random *rand.Rand, size int) files {
	return files{"one.jsonl": `{"target":1}`, "model.fzr": "input target -2..2\nvar sum0 = 0\n" + lines(size, func(i int) string {
		return fmt.Sprintf(`param k%d 0.01..1 = 0.%d
var level%[1]d = previous(level%[1]d, 0) + k%[1]d*(target - previous(level%[1]d, 0))
var sum%[3]d = sum%[1]d + abs(target - level%[1]d)`, i, 10+random.IntN(40), i+1)
	}) + fmt.Sprintf("output cost = previous(cost, 0) + sum%d\n", size)}
}

func steps(random *rand.Rand, size int) files {
	loops := params(random, 3)
	loops["model.fzr"] += fmt.Sprintf("test \"it settles\" {\n  given target = 1 for %d steps\n  expect level0 = 1 within 0.01\n}\n", size)
	loops["steps"] = fmt.Sprint(size)
	return loops
}

// columns has two targets, on which each column bears less than the one before.
func columns(random *rand.Rand, size int) files {
	names := strings.Join(strings.Fields(lines(size, func(i int) string { return fmt.Sprint("x", i) })), ",")
	return files{
		"groups.fzr": fmt.Sprintf("input %s\noutput group = resonance(%[1]s)\n", names),
		"data.csv": names + ",y,kind\n" + lines(1_000, func(int) string {
			var row strings.Builder
			y := random.NormFloat64() / 10
			for i := range size {
				x := 3 * random.NormFloat64()
				y += math.Sin(x/2) / float64(1+i)
				fmt.Fprintf(&row, "%.3f,", x)
			}
			return fmt.Sprintf("%s%.3f,%t", &row, y, y > 0)
		}),
	}
}

func levels(random *rand.Rand, size int) files {
	return files{"data.csv": "town,x,y\n" + lines(20*size, func(int) string {
		town, x := random.IntN(size), random.Float64()
		return fmt.Sprintf("t%d,%.3f,%.3f", town, x, x+math.Sin(float64(town))+random.NormFloat64()/10)
	})}
}

func manyClasses(random *rand.Rand, size int) files {
	return files{"data.csv": "a,b,c,kind\n" + lines(2_000, func(int) string {
		kind := float64(random.IntN(size))
		near := func(x float64) float64 { return math.Sin(x) + random.NormFloat64()/5 }
		return fmt.Sprintf("%.3f,%.3f,%.3f,k%.0f", near(kind), near(2.3*kind), near(3.7*kind), kind)
	})}
}

func binaryRows(random *rand.Rand, size int) files {
	type row struct {
		A    float64 `parquet:"a"`
		B    float64 `parquet:"b"`
		Note string  `parquet:"note"`
	}
	const text = `<c t="inlineStr"><is><t>%s</t></is></c>`
	var all []row
	sheet := fmt.Sprintf("<row>"+text+text+text+"</row>", "a", "b", "note") + lines(size, func(i int) string {
		all = append(all, row{10 * random.Float64(), 10 * random.Float64(), fmt.Sprint("note ", i)})
		return fmt.Sprintf("<row><c><v>%g</v></c><c><v>%g</v></c>"+text+"</row>", all[i].A, all[i].B, all[i].Note)
	})
	var columnar strings.Builder
	must(parquet.Write(&columnar, all))
	return files{"model.fzr": rows(random, 0)["model.fzr"], "data.parquet": columnar.String(), "data.xlsx": workbook(sheet)}
}

// workbook has the fewest parts that hold one sheet.
func workbook(rows string) string {
	const relations = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
	link := func(kind, target string) string {
		return fmt.Sprintf(`<Relationships><Relationship Id="r1" Type="%s/%s" Target=%q/></Relationships>`, relations, kind, target)
	}
	var book strings.Builder
	archive := zip.NewWriter(&book)
	for name, text := range (files{
		"_rels/.rels":                link("officeDocument", "xl/workbook.xml"),
		"xl/_rels/workbook.xml.rels": link("worksheet", "sheet.xml"),
		"xl/workbook.xml":            `<workbook xmlns:r="` + relations + `"><sheets><sheet name="Data" sheetId="1" r:id="r1"/></sheets></workbook>`,
		"xl/sheet.xml":               "<worksheet><sheetData>" + rows + "</sheetData></worksheet>",
	}) {
		part, err := archive.Create(name)
		must(err)
		_, err = io.WriteString(part, text)
		must(err)
	}
	must(archive.Close())
	return book.String()
}
