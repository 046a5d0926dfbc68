package mango

import "testing"

func TestAnIndexFollowsItsDatabaseByDefault(t *testing.T) {
	following := NewIndex(JSONIndex)
	global := NewIndex(JSONIndex)
	global.Partitioned = new(false)
	if !following.Equivalent(global, false) {
		t.Error("they differ in a database that is not partitioned")
	}
	if following.Equivalent(global, true) {
		t.Error("they are the same in a partitioned database")
	}
}
