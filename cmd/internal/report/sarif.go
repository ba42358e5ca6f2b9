package report

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"chartmod/rewrite/change"
)

// The part of SARIF 2.1.0 that chartmod writes.
type (
	sarifLog struct {
		Schema  string     `json:"$schema"`
		Version string     `json:"version"`
		Runs    []sarifRun `json:"runs"`
	}
	sarifRun struct {
		Tool struct {
			Driver sarifDriver `json:"driver"`
		} `json:"tool"`
		Language   string        `json:"language"`
		Newlines   []string      `json:"newlineSequences"`
		ColumnKind string        `json:"columnKind"`
		Results    []sarifResult `json:"results"`
	}
	sarifDriver struct {
		Name     string      `json:"name"`
		Version  string      `json:"version"`
		Language string      `json:"language"`
		Rules    []sarifRule `json:"rules"`
	}
	sarifRule struct {
		ID      string    `json:"id"`
		Summary sarifText `json:"shortDescription"`
		Full    sarifText `json:"fullDescription"`
		Help    sarifHelp `json:"help"`
	}
	sarifHelp struct {
		Text     string `json:"text"`
		Markdown string `json:"markdown"`
	}
	sarifText struct {
		Text string `json:"text"`
	}
	sarifResult struct {
		RuleID    string          `json:"ruleId"`
		RuleIndex int             `json:"ruleIndex"`
		Level     level           `json:"level"`
		Message   sarifText       `json:"message"`
		Locations []sarifLocation `json:"locations"`
		Fixes     []sarifFix      `json:"fixes,omitempty"`
	}
	sarifLocation struct {
		Physical sarifPhysical `json:"physicalLocation"`
	}
	sarifPhysical struct {
		Artifact sarifArtifact `json:"artifactLocation"`
		Region   sarifRegion   `json:"region"`
	}
	sarifArtifact struct {
		URI  string `json:"uri"`
		Base string `json:"uriBaseId"`
	}
	sarifRegion struct {
		StartLine   int `json:"startLine"`
		StartColumn int `json:"startColumn,omitempty"`
		EndLine     int `json:"endLine,omitempty"`
		EndColumn   int `json:"endColumn,omitempty"`
	}
	sarifFix struct {
		Description sarifText     `json:"description"`
		Changes     []sarifChange `json:"artifactChanges"`
	}
	sarifChange struct {
		Artifact     sarifArtifact      `json:"artifactLocation"`
		Replacements []sarifReplacement `json:"replacements"`
	}
	sarifReplacement struct {
		Deleted  sarifRegion `json:"deletedRegion"`
		Inserted sarifText   `json:"insertedContent"`
	}
)

// In a SARIF message, brackets make links and braces placeholders.
var sarifMessage = strings.NewReplacer("[", `\[`, "]", `\]`, "{", "{{", "}", "}}")

func asSARIF(r *Report) sarifLog {
	run := sarifRun{
		Language: "en", Newlines: []string{"\r\n", "\n"}, ColumnKind: "utf16CodeUnits", Results: []sarifResult{},
	}
	rules := []sarifRule{}
	for _, m := range remarks(r) {
		index := slices.IndexFunc(rules, func(rule sarifRule) bool { return rule.ID == m.rule })
		if index < 0 {
			index, rules = len(rules), append(rules, asSARIFRule(r.rule(m.rule)))
		}
		// Code scanning refuses a result without a line.
		at := sarifPhysical{artifact(m.file), sarifRegion{StartLine: max(m.line, 1), StartColumn: m.column}}
		run.Results = append(run.Results, sarifResult{
			RuleID: m.rule, RuleIndex: index, Level: m.level, Message: sarifText{sarifMessage.Replace(m.text)},
			Locations: []sarifLocation{{at}}, Fixes: fixes(m.chart, m.edits),
		})
	}
	run.Tool.Driver = sarifDriver{Name: "chartmod", Version: r.Version, Language: "en", Rules: rules}
	return sarifLog{Schema: "https://json.schemastore.org/sarif-2.1.0.json", Version: "2.1.0", Runs: []sarifRun{run}}
}

// asSARIFRule describes a rule in full by its summary and the paragraph after that, and helps with all of its doc.
func asSARIFRule(rule Rule) sarifRule {
	doc := cmp.Or(strings.TrimSpace(rule.Doc), rule.Name)
	paragraphs := strings.SplitN(doc, "\n\n", 3)
	full := strings.Join(strings.Fields(strings.Join(paragraphs[:min(len(paragraphs), 2)], " ")), " ")
	return sarifRule{
		ID: rule.Name, Summary: sarifText{cmp.Or(rule.Summary(), rule.Name)}, Full: sarifText{full},
		Help: sarifHelp{Text: doc, Markdown: doc},
	}
}

func artifact(file string) sarifArtifact {
	return sarifArtifact{URI: (&url.URL{Path: file}).String(), Base: "%SRCROOT%"}
}

// fixes returns none where an edit makes a new file, which SARIF cannot say.
func fixes(chart *Chart, edits []change.Edit) []sarifFix {
	var changes []sarifChange
	for _, edit := range change.Sorted(edits) {
		start, ok := chart.places[place{edit.File, edit.Start}]
		end, endOK := chart.places[place{edit.File, edit.End}]
		if !ok || !endOK {
			return nil
		}
		file := artifact(chart.file(edit.File))
		i := slices.IndexFunc(changes, func(c sarifChange) bool { return c.Artifact == file })
		if i < 0 {
			i, changes = len(changes), append(changes, sarifChange{Artifact: file})
		}
		deleted := sarifRegion{start.line, start.column, end.line, end.column}
		changes[i].Replacements = append(changes[i].Replacements, sarifReplacement{deleted, sarifText{edit.Text}})
	}
	if changes == nil {
		return nil
	}
	const description = "Edit the templates. `chartmod fix` also updates values.yaml, the schema and the README."
	return []sarifFix{{sarifText{description}, changes}}
}
