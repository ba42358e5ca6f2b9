// Package golden runs the cases in testdata on the built binary. A case is a
// txtar archive: a testscript script, and these files.
//
//	chart/...        a chart, or a folder of charts
//	want/...         the files of chart/ that the script changes or adds
//	same/*.yaml      values that render as they did before
//	witness/*.yaml   values that render now, and did otherwise or not at all
//
// Beside testscript's own, the script has these commands.
//
//	[!] chartmod ARG...   run chartmod; with ! it must fail
//	status N              the last chartmod command exited with N
//	crlf PATH...          give files, or all in a folder, CRLF line ends,
//	bom PATH...           a byte order mark,
//	no-final-newline PATH...
//	                      or no final newline; their want/ files, written
//	                      plainly in the archive, take the same form
//	helm-flags FLAG...    more flags for helm template
//	defaults-differ       the defaults must not render as they did before
//
// After each script the harness checks that chart/ is what it was at the first
// chartmod command, overlaid with want/; that the last fix, rename or rewrite
// changes nothing when it is run again; and, except under -short, that the real
// Helm 4 and Helm 3 render the defaults, same/ and witness/ alike, and as said above.
//
// A short case is this script, with a chart. Without --only, other patterns add their edits to want/.
//
//	chartmod fix chart --only nindent
//	stdout '1 chart, 1 finding'
//
// To write want/, and the files that cmp compares with, from what chartmod does:
//
//	go test ./golden -update
package golden
