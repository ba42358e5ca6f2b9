package images

import (
	"slices"

	"chartmod/rewrite"
	"chartmod/rewrite/change"
	"chartmod/rewrite/outline"
)

// region returns where a site's value is in the manifests.
func region(site *outline.Site) change.Region {
	if site.Kind == outline.Key && site.Block == nil {
		return change.Region{Path: change.Path{site.Key}, Beside: true}
	}
	return change.Region{Path: site.Path()}
}

// Claims say that the registry arrives in the image, for each caller.
func (i Image) Claims(pass *rewrite.Pass) (claims []change.Claim) {
	for _, site := range i.Sites {
		given := []change.Setting{{Path: Registry, Form: change.AnyString}}
		if path := unsetName(pass, site); path != nil {
			given = append(given, change.Setting{Path: path, Form: change.Set})
		}
		claims = append(claims, change.Claim{
			At: site.ID, Given: given, Drops: []change.Region{region(site)},
			Want: change.Want{Region: region(site), Value: Registry, As: change.Host},
		})
	}
	return claims
}

// unsetName returns the value that names an image which the user must supply, or may leave to an operator, or nil.
// Such an image stays empty until it is set.
func unsetName(pass *rewrite.Pass, site *outline.Site) change.Path {
	if actions := actionsIn(site); len(actions) > 0 {
		p := actions[0].Print
		if p.Path() != nil && !p.Calls("default", "include") && !tagPart.MatchString(p.Path().Last()) {
			if byDefault := pass.Default(p.Path()); byDefault == nil || byDefault == "" {
				return p.Path()
			}
			return nil
		}
	}
	for _, path := range valuesIn(pass, site) {
		if imagePart.MatchString(path.String()) && pass.Default(path) == "" {
			return path
		}
	}
	return nil
}

// LenientClaims are Claims that also let an image differ while a part of its name has no value. No node can pull it
// either way, but `print` and `quote` spell a null otherwise than an action does.
func (i Image) LenientClaims(pass *rewrite.Pass) []change.Claim {
	claims := i.Claims(pass)
	for k, site := range i.Sites {
		var seen []change.Path
		for _, path := range valuesIn(pass, site) {
			byDefault, isText := pass.Default(path).(string)
			if !isText || tagPart.MatchString(path.Last()) || slices.ContainsFunc(seen, path.Equal) {
				continue
			}
			if seen = append(seen, path); byDefault != "" {
				claims[k].Given = append(claims[k].Given, change.Setting{Path: path, Form: change.Set})
			}
			claims = append(claims, change.Claim{
				At: site.ID, Given: []change.Setting{{Path: path, Form: change.Empty}}, Drops: []change.Region{region(site)},
			})
		}
	}
	return claims
}
