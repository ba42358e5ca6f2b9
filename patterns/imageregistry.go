package patterns

import (
	"chartmod/internal/sentence"
	"chartmod/patterns/internal/images"
	"chartmod/rewrite"
	"chartmod/rewrite/change"
	"chartmod/rewrite/outline"
)

var imageRegistry = &rewrite.Pattern{
	Name: "image-registry",
	Doc: doc(`An image does not follow global.imageRegistry.

A cluster without internet access pulls from a mirror, and one forgotten init container, hook or test Pod never starts.
With this pattern ´global.imageRegistry´ takes the place of the host of every image. While it is not set, each image is
what it was.

´´´diff
-image: "{{ .Values.image.repository }}:{{ .Values.image.tag }}"
+image: "{{ include "app.withRegistry" (dict "image" .Values.image.repository "context" .) }}:{{ .Values.image.tag }}"
´´´

The first segment of an image is a host if it has a ´.´ or a ´:´, or is ´localhost´. No ´library/´ is added: with
´mirror.example´, ´quay.io/org/app´ becomes ´mirror.example/org/app´ and ´busybox´ becomes ´mirror.example/busybox´.
Where the chart keeps the host in a ´registry´ value, the global key goes before that, with no helper. Where a helper of
the chart writes the image, the edit is made once, in that helper. An image that reads the key already is left.

An image in an argument, an env value, a config file or a custom resource is wired where its name has "image" in it and
the chart shows that it is one: it is made of a repository and a tag, or its default has a tag or a host. With only the
name to go by it is reported, as are containers that stand whole in values.yaml. Helm hands the key to subcharts too,
but each follows it only if its own templates read it; where one does already, the effect is ´values´. A
warning names the others.`),
	Find: findImageRegistry,
}

var registryKey = change.Key{
	Path: images.Registry, Types: []change.Type{change.String},
	Description: "Registry to pull all images from, in place of their own.",
}

func findImageRegistry(pass *rewrite.Pass) []change.Proposal {
	var proposals []change.Proposal
	for _, action := range images.Dumped(pass) {
		proposal := unfollowed(action, "the images in "+subject(action)+" do not follow global.imageRegistry")
		proposal.Reason = "they stand in the values, and the template prints those whole"
		proposal.Remedy = "Tell users of a mirror to set " + subject(action) + " too."
		proposals = append(proposals, proposal)
	}
	found := images.Find(pass)
	if len(found) == 0 {
		return proposals
	}
	wirer := images.NewWirer(pass, found[0].Sites[0])
	for _, group := range byHelper(wirer, found) {
		proposals = append(proposals, mirror(pass, wirer, group))
	}
	return proposals
}

// byHelper groups the images that one helper writes, where the edit can be made there. Any other is by itself.
func byHelper(wirer *images.Wirer, found []images.Image) (groups [][]images.Image) {
	index := map[*outline.Helper]int{}
	for _, image := range found {
		helper := wirer.Helper(image)
		if i, seen := index[helper]; seen {
			groups[i] = append(groups[i], image)
			continue
		}
		if helper != nil && wirer.Inside(helper) != nil {
			index[helper] = len(groups)
		}
		groups = append(groups, []images.Image{image})
	}
	return groups
}

func unfollowed(site *outline.Site, message string) change.Proposal {
	return change.Proposal{
		File: site.File.Name, Offset: site.Offset, Message: message,
		Remedy: "Let global.imageRegistry take the place of its host by hand.",
	}
}

// mirror proposes to wire a group of images: in their helper, or else where each is written.
func mirror(pass *rewrite.Pass, wirer *images.Wirer, group []images.Image) change.Proposal {
	first, what := group[0], "the image"
	var ways [][]change.Edit
	if helper := wirer.Helper(first); helper != nil {
		what, ways = "the image that "+helper.Name+" writes", append(ways, wirer.Inside(helper))
	} else if first.Label != "image" {
		what = "the image in " + first.Label
	}
	proposal := unfollowed(first.Sites[0], what+" does not follow global.imageRegistry")
	if first.Doubtful {
		proposal.Message = first.Label + " may be an image, and does not follow global.imageRegistry"
		proposal.Reason = "only its name says that it is one"
		proposal.Remedy = "If it is, let global.imageRegistry take the place of its host by hand; else silence this finding."
		return proposal
	}
	var inPlace []change.Edit
	var claims, lenient []change.Claim
	for _, image := range group {
		inPlace = append(inPlace, wirer.At(image)...)
		claims, lenient = append(claims, image.Claims(pass)...), append(lenient, image.LenientClaims(pass)...)
	}
	for _, edits := range append(ways, inPlace) {
		if edits == nil {
			continue
		}
		keys, warnings := []change.Key{registryKey}, unmirrored(pass)
		proposal.Candidates = append(proposal.Candidates,
			change.Candidate{Edits: edits, Claims: claims, Keys: keys, Warnings: warnings},
			change.Candidate{Edits: edits, Claims: lenient, Keys: keys, Warnings: warnings})
	}
	if proposal.Suspect = len(proposal.Candidates) > 0; !proposal.Suspect {
		proposal.Reason = "a condition puts its name together, or the chart's values are out of reach there"
	}
	return proposal
}

// unmirrored names the subcharts whose images may not follow the key.
func unmirrored(pass *rewrite.Pass) []change.Warning {
	sections := pass.SubchartsWithout(images.Registry)
	if len(sections) == 0 {
		return nil
	}
	message := "No template of " + sentence.List(sections, "or") + " is seen to read global.imageRegistry, " +
		"so those images may need their own keys."
	return []change.Warning{{Kind: change.SubchartPods, Message: message}}
}
