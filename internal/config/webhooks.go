package config

import (
	"fmt"
	"net/url"
	"slices"

	"streakd/internal/calendar"
)

// maxURLBytes is the width of the queue's column.
const maxURLBytes = 1024

// Webhook is a receiver. The file names the variable that has its secret, and never the secret.
type Webhook struct {
	URL       string
	SecretEnv string
}

func readWebhooks(list value) ([]Webhook, map[calendar.EventType][]string) {
	var webhooks []Webhook
	receivers := map[calendar.EventType][]string{}
	for _, item := range list.list() {
		s := item.section("url", "secretEnv", "events")
		hook := Webhook{URL: parsed(s.key("url").required(), "", parseReceiver), SecretEnv: s.key("secretEnv").required().text()}
		if hook.URL != "" && slices.ContainsFunc(webhooks, func(other Webhook) bool { return other.URL == hook.URL }) {
			s.key("url").fail("is listed twice; give one entry all of its events")
		}
		webhooks = append(webhooks, hook)

		events := listOf(s.filled("events"), func(v value) calendar.EventType { return choice(v, "", calendar.EventTypes...) })
		for _, event := range calendar.EventTypes {
			if !s.key("events").given() || slices.Contains(events, event) {
				receivers[event] = append(receivers[event], hook.URL)
			}
		}
	}
	return webhooks, receivers
}

func parseReceiver(text string) (string, error) {
	u, err := url.Parse(text)
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Host == "" || len(text) > maxURLBytes {
		return "", fmt.Errorf("write an http:// or https:// URL of at most %d bytes", maxURLBytes)
	}
	return text, nil
}
