package migrate

import (
	"slices"
	"strings"

	"chartmod/rewrite/change"
	"chartmod/rewrite/outline"
)

// convertBudget keeps an empty selector from selecting every pod of the namespace, as it does in policy/v1.
// There only a budget without a selector selects nothing.
func convertBudget(c *conversion) {
	for _, selector := range c.at("spec.selector") {
		var says, always bool
		for site := range selector.Below() {
			isLeaf := site.Kind == outline.Action || site.Text() != "" && !slices.Contains([]string{"{}", "[]"}, site.Text())
			isComputed := strings.HasPrefix(site.Text(), outline.Hole) && site.Parent.Key != "matchLabels"
			isFromValues := site.Print.Path() != nil || isComputed
			says = says || isLeaf
			always = always || isLeaf && !isFromValues && site.Guards == selector.Guards
		}
		switch {
		case !says:
			c.remove(selector)
		case !always:
			c.checkBudgetValues(selector)
		}
	}
}

// checkBudgetValues deals with a selector that values may leave empty.
func (c *conversion) checkBudgetValues(selector *outline.Site) {
	for site := range selector.Below() {
		if entries, _ := c.pass.Default(site.Print.Path()).(map[string]any); site.Print.Path() != nil && len(entries) > 0 {
			const format = "Where %s is empty, the budget selected no pod. In %s it selects all of the namespace."
			c.warn(change.MeaningDiffers, format, site.Print.Path(), c.to.APIVersion)
			return
		}
	}
	c.refuse("its selector may be empty, which selected no pod, and in %s selects all of the namespace", c.to.APIVersion)
}

var oldWebhookDefaults = []field{
	{name: "admissionReviewVersions", value: `["v1beta1"]`},
	{name: "failurePolicy", value: "Ignore"},
	{name: "matchPolicy", value: "Exact"},
	{name: "timeoutSeconds", value: "30"},
}

// convertWebhooks writes out the old defaults. Only a webhook's author knows whether it has side effects.
func convertWebhooks(c *conversion) {
	for _, list := range c.at("webhooks") {
		if isOpen(list) {
			c.refuse("its webhooks are not written out")
		}
	}
	for _, webhook := range c.at("webhooks.*") {
		keys := c.keys(webhook, "sideEffects")
		if len(keys) != 1 || keys[0].Guards != webhook.Guards {
			c.refuse("a webhook does not say whether it has sideEffects, which %s demands", c.to.APIVersion)
			continue
		}
		if effects, _ := textOnTarget(c.pass, keys[0]); effects != "None" && effects != "NoneOnDryRun" {
			c.refuse("%s takes only webhooks whose sideEffects are None or NoneOnDryRun", c.to.APIVersion)
		}
		for _, f := range oldWebhookDefaults {
			c.keepDefault(webhook, f, func(lines ...string) { c.addAfter(keys[0], lines...) })
		}
	}
}

func convertSigningRequest(c *conversion) {
	signers := c.at("spec.signerName")
	if len(signers) == 0 || signers[0].Text() == "kubernetes.io/legacy-unknown" {
		c.refuse("%s demands a signerName, and has no legacy signer", c.to.APIVersion)
		return
	}
	usages := field{name: "usages", value: `["digital signature", "key encipherment"]`}
	c.keepDefault(signers[0].Parent, usages, func(lines ...string) { c.addAfter(signers[0], lines...) })
}

func convertPriorityLevel(c *conversion) {
	for _, shares := range c.at("spec.limited.assuredConcurrencyShares") {
		if !strings.HasSuffix(c.to.APIVersion, "v1beta2") {
			c.rename(shares, "nominalConcurrencyShares")
		}
	}
}
