package patterns

import (
	"slices"

	"chartmod/patterns/internal/scalar"
	"chartmod/rewrite"
	"chartmod/rewrite/change"
)

var scalarType = &rewrite.Pattern{
	Name: "scalar-type",
	Doc: doc(`A number, a switch or a word arrives with the wrong type, or not at all.

Kubernetes refuses a number or a boolean as an env value, a label or an annotation, and a bare action prints the string
´"8080"´ as a number too. Users get round that with quotes inside their strings, which ´quote´ would double. So the
edit is ´quote´ only where no such string can reach it, and else a helper that leaves those strings alone.

´´´diff
 - name: SYNC_WAIT
-  value: {{ .Values.wait }}
+  value: {{ include "app.asString" .Values.wait }}
´´´

Each fault needs a sign in the chart:

- A number or a boolean where a string must be: the template's own text, a default, an example or the schema; a name
  such as ´maxProcs´ without a default; or env variables and annotations that users name themselves.
- The host of an Ingress fails on ´*.example.com´: a wildcard in its docs, or quotes around it in another field.
- A double quote ends those that are written around an action: a default or an example that has one, or an env value
  of options, such as ´javaOpts´, without a default.
- A number is printed as ´4.194304e+06´: a default or an example of a million or more, or of 65536 bytes or more.
  One past 2^53 has lost digits by then, and is only reported.
- ´printf´ gives ´%!d(float64=8080)´: a number under ´%d´ or ´%s´, or a boolean under ´%s´.
- ´gt .Values.replicas 1´ fails for a number in a values file, and ´1.0´ for one from ´--set´: the value is a number.
- ´default true´ swallows ´false´: no other template heeds that ´false´.
- ´if´ or ´default´ swallows 0: the field is ´backoffLimit´ or a history limit. For ´default´ it may be ´replicas´,
  and for ´if´ a lifetime or an idle limit.
- A list is an env value: the docs, or a ´join´ in the same file, show the separator.

Any other scalar of the wrong type, and Go's ´map[a:b]´ or ´%!s(´ in a render, is reported without an edit.

Left alone: a default that brings its own quotes, and a 0 that the chart itself uses for "not set". No edit turns
´"4Mi"´ or 0.5 into 0 where they worked, and null still gets the default.`),
	Find: func(pass *rewrite.Pass) []change.Proposal {
		return slices.Concat(
			scalar.Comparisons(pass), scalar.Verbs(pass), scalar.Large(pass),
			scalar.Unquoted(pass), scalar.Literals(pass), scalar.Entries(pass), scalar.Wildcards(pass),
			scalar.Unescaped(pass), scalar.Lists(pass), scalar.Defaults(pass), scalar.Conditions(pass),
		)
	},
	Reports: scalar.Explains,
}
