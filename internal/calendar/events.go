package calendar

import (
	"crypto/rand"
	"encoding/json"
	"time"

	"streakd/internal/civil"
	"streakd/internal/store"
)

type EventType string

const (
	DaySigned      EventType = "day.signed"
	RewardPaid     EventType = "reward.paid"
	WalletAdjusted EventType = "wallet.adjusted"
)

// EventTypes lists what a webhook can subscribe to.
var EventTypes = []EventType{DaySigned, RewardPaid, WalletAdjusted}

// eventBody has the envelope that the Standard Webhooks specification recommends.
type eventBody struct {
	Type      EventType `json:"type"`
	Timestamp time.Time `json:"timestamp"`
	Data      eventData `json:"data"`
}

type eventData struct {
	UserID string     `json:"userId"`
	Date   civil.Date `json:"date,omitzero"`
	Status Status     `json:"status,omitzero"`
	*eventEntry
}

type eventEntry struct {
	Entry       int64  `json:"entry"`
	Points      int64  `json:"points"`
	MakeUpCards int    `json:"makeUpCards"`
	Freezes     int    `json:"freezes"`
	CampaignID  string `json:"campaignId,omitzero"`
	Title       string `json:"title,omitzero"`
	Item        string `json:"item,omitzero"`
	Reason      string `json:"reason,omitzero"`
	Actor       string `json:"actor,omitzero"`
}

var entryEvents = map[store.EntryKind]EventType{store.RewardEntry: RewardPaid, store.AdjustmentEntry: WalletAdjusted}

// events is what the receivers are to hear of the change.
func (u *User) events() []store.Event {
	if len(u.settings.Receivers) == 0 {
		return nil
	}
	var events []store.Event
	add := func(eventType EventType, data eventData) {
		for _, url := range u.settings.Receivers[eventType] {
			body, _ := json.Marshal(eventBody{Type: eventType, Timestamp: u.now.UTC(), Data: data}) // nothing in it can fail
			events = append(events, store.Event{ID: "msg_" + rand.Text(), URL: url, Type: string(eventType), Body: body})
		}
	}
	if d := u.Outcome.Date; d != 0 && !u.Outcome.AlreadySigned {
		add(DaySigned, eventData{UserID: u.ID(), Date: d, Status: u.Status(d)})
	}
	for _, e := range u.change.Entries {
		add(entryEvents[e.Kind], eventData{UserID: u.ID(), Date: e.Date, eventEntry: &eventEntry{
			Entry: e.Number, Points: e.Points, MakeUpCards: e.MakeUpCards, Freezes: e.Freezes,
			CampaignID: e.CampaignID, Title: e.Title, Item: e.Item, Reason: e.Reason, Actor: e.Actor,
		}})
	}
	return events
}
