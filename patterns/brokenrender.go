package patterns

import (
	"chartmod/rewrite"
	"chartmod/rewrite/change"
)

var brokenRender = &rewrite.Pattern{
	Name: "broken-render",
	Doc: doc(`A template stops with an error, or prints what is no YAML, with values that the chart offers.

Other patterns mend most causes. This one reports the rest: the line, the fewest values that show it, and a
´helm template´ command that does. A chart that refuses values by ´required´, ´fail´ or its schema is not broken.`),
	Find:    func(*rewrite.Pass) []change.Proposal { return nil },
	Reports: isOfKind(change.Fails),
}
