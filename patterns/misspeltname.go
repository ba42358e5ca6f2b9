package patterns

import (
	"slices"

	"chartmod/patterns/internal/misread"
	"chartmod/patterns/internal/misspelt"
	"chartmod/rewrite"
	"chartmod/rewrite/change"
)

var misspeltName = &rewrite.Pattern{
	Name: "misspelt-name",
	Doc: doc(`A template has the wrong name for a value, a built-in object, a helper or a field of Kubernetes.

A value that values.yaml lacks is misspelt where a declared key differs only in capitals, by underscores, by two
swapped letters, or by a letter inside a long name. Else a letter or a section more or less counts only where the
declared key has no effect, the read is a nil pointer, or no doc has the name and it is a switch or prints nothing.
Users may have found the wrong name and set it, so it is still read first, unless the schema rules it out.

´´´diff
-{{- with .Values.service.anotations }}
+{{- with .Values.service.anotations | default .Values.service.annotations }}
´´´

Where ´default´ would lose a ´0´ or ´false´, ´hasKey´ chooses. The other names are simply corrected:

| written | meant |
| --- | --- |
| ´.Release.namespace´, ´.Chart.appVersion´ | ´.Release.Namespace´, ´.Chart.AppVersion´ |
| ´.values.port´ | ´.Values.port´ |
| ´include "wbe.fullname"´, ´include "fullname"´ | the helper ´web.fullname´ |
| ´tcpsocket:´, a StatefulSet's ´strategy:´, a volume's ´secret.name´ | ´tcpSocket:´, ´updateStrategy:´, ´secretName´ |
| ´print "%s-db" $name´, ´tpl "web.fullname" .´ | ´printf´, ´include´ |
| ´tpl .Values.url´, ´toYaml .Values.labels .´ | the call with its context, or without |
| ´printf "%s" "--mode={{ .Values.mode }}"´ | the value, in the place of the braces |

Left alone: an old key that is read beside its new name or only to refuse it, a helper that a parent chart or an absent
dependency may define, and a string that goes to ´tpl´ or is printed by itself.`),
	Find: findMisspeltNames,
}

func findMisspeltNames(pass *rewrite.Pass) []change.Proposal {
	return slices.Concat(misspelt.BuiltIns(pass), misspelt.Helpers(pass), misspelt.Calls(pass), misspeltValues(pass),
		misspelt.Fields(pass), misspelt.Braces(pass))
}

func misspeltValues(pass *rewrite.Pass) (proposals []change.Proposal) {
	for _, m := range misread.Undeclared(pass) {
		forms := []misread.Form{misread.ReadFirst, misread.ReadIfThere}
		if pass.RulesOut(m.Read) {
			forms = slices.Insert(forms, 0, misread.Plainly)
		}
		given := []change.Setting{{Path: m.Meant, Form: change.Present}, {Path: m.Read, Form: change.Absent}}
		if value := pass.Default(m.Meant); change.TypeOf(value).Collection() && misread.IsEmpty(value) {
			given[1].Form = change.Empty // For a map or a list, 0 and false mean nothing.
		}
		message := m.Read.String() + " is read, but the chart's key is " + m.Meant.String()
		proposals = append(proposals, m.Proposal(pass, message, given, forms...))
	}
	return proposals
}
