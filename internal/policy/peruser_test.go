package policy

import (
	"strings"
	"testing"
)

// The names are model-labelled.
func TestNamesThatCarryAnOwner(t *testing.T) {
	const names = `
		userdb-6d617961 appuserdb-6b696d2e6c6565 user/k3x9qpa notes$maya
		notes$kim(2e)lee(40)example(2e)org clinic-user-maya-meta
		user-9b1de4c07a52483fa6c3d0e87f125b94 user_5c0a7e52-91bd-4f36-8a27-e3d41b6c9f08
		account/3e/a1/07c94be2d5f8461a9b30c7d2e6f4-202401 user-7731 tenant_12 device4be19a70c3d2f856
		userdb-616c696365 u_4be19a70c3d2f8564be19a70c3d2f856_user
		org-5c0a7e52-91bd-4f36-8a27-e3d41b6c9f08 customer_100234 acct-88213-orders patient_0042
		tenant_12_2024_03 prod-device-a1b2c3d4e5 chat$bob inbox_kim_at_example_com
		user_5f8d0d55b54764421b7156c3 client7731 uid_99120
		member_cache_db_55310 customer_gizmo_88213 prod-tenant-search-index-4410029 app_notes$maya
		notes$jsmith app_notes$f3b1de4c07a52483fa6c3d0e87f125b9`
	for name := range strings.FieldsSeq(names) {
		if CheckDatabaseName(name) == nil {
			t.Errorf("%s passes", name)
		}
	}
}

func TestOrdinaryNames(t *testing.T) {
	const names = `
		users user_profiles user-sessions userdata clinic-users-meta customer_orders customers_2024
		user_events_2024_03 logs-20240131 iotp_k2m9xq_default_2024-w07 backup_1700000000_orders
		users_v2 users_shard_07 decade numbers/+1555 orders_2019_01 user_roles customer_reviews_v3
		device_telemetry_20240131 tenant_config users_2024_q1 accounts_payable user_db
		oauth2_clients device_events_2024_w07 users_07 customers_eu_west_1 s3_user_uploads
		user_profiles_fy2024 _users sensor_data_2024-01-31 cafe-feed a$(b) client_i18n
		users_bucket_12 device-registry-prod user_2fa
		mychannel_asset$transfer mychannel_fab$car trade-net_trade$mark mychannel_token$erc1155
		mychannel_marbles$$pcollection$marbles mychannel__lifecycle$$h_implicit_org_$org1$m$s$p
		user_events_240131 user_events_202435 users_shard_00007 customer_export_55310
		member_cache_db_2 customer_orders_1700000000 device_logs_2024_55310`
	for name := range strings.FieldsSeq(names) {
		if v := CheckDatabaseName(name); v != nil {
			t.Error(v.Message)
		}
	}
}
