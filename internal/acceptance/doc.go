// Package acceptance holds the tests that drive the built provider with the real CLI, against real servers.
package acceptance
