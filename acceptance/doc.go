// Package acceptance checks the rules of docs/rules.md and docs/campaigns.md from outside, through GraphQL.
// It has only tests: scenarios for each boundary, the recipes in the manual, and random lives compared with
// a naive model. The model must import nothing from the product, or they could share a mistake.
//
// STREAKD_TEST_LIVES sets how many lives are lived on each store. A life's name is its seed.
package acceptance
