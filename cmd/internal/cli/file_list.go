package cli

import (
	"os"
	"strings"

	"github.com/spf13/pflag"
)

// A fileList is a flag that also takes the files after it, as a shell's glob gives them: --flag a.yaml b.yaml.
type fileList struct {
	flags *pflag.FlagSet
	names []string
	start int // how many arguments came before its first use
}

func (l *fileList) Type() string   { return "FILE" }
func (l *fileList) String() string { return strings.Join(l.names, " ") }

func (l *fileList) Set(name string) error {
	if l.names == nil {
		l.start = l.flags.NArg()
	}
	l.names = append(l.names, name)
	return nil
}

// split parts the arguments after the first few into the command's own and the flag's. A folder is never the flag's.
func (l *fileList) split(args []string, few int) (own, files []string) {
	files = l.names
	for i := few; i < len(args); i++ {
		info, err := os.Stat(args[i])
		if isFolder := err == nil && info.IsDir(); isFolder || l.names == nil || i < l.start {
			own = append(own, args[i])
		} else {
			files = append(files, args[i])
		}
	}
	return own, files
}
