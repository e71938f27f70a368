import { expect, test } from "vitest";
import { fingerprint } from "../../src/learn/purge-hash.ts";

// Version 1.0.0 made these hashes, and stores still hold ones like them.
test.each([
	["Always commit the lockfile", "e78973bb3367f95f34f92277449a097d"],
	["Use make, and don't touch src/apiClient.ts or HTTP_PROXY", "5bdd1d43d75319f2fa76859d1794e42b"],
	["Build the C++ and C# bindings with JDK 17", "3ff5a2456be23527aded18ecfea325e8"],
	["Fix it!", "ab0d1307766ce08eadfdc7655cd528e2"],
	["Não execute a migração no café", "b057947c8ef74c0c8531c25fed33bbcc"],
	["Перед деплоем запускай миграции", "e023dc2a7b92f986e3f3205e9eea1861"],
	["修改数据库的表结构", "7b037724d18b230bb0c4262b75313680"],
	["サーバーを再起動すると値が消える", "d5bb5674b6594c8138d7ab7c7dfc1be6"],
	["배포 전에 마이그레이션을 실행한다", "7d27fef3f9fe997a8e21775e24d0034d"],
	["ทดสอบก่อนปล่อย", "6b91585992d594bf50c721026b8852f3"],
	["Keep ｄｂ conﬁg in one place", "9eba9e8fd460682f1901fd78c3d23e21"],
])("the hash of %s stays as it was stored", (summary, stored) => {
	expect(fingerprint(summary)).toBe(stored);
});

test("a hash ignores word order and word forms, but not the subject", () => {
	const stored = fingerprint("Squash migrations before merging");
	expect(fingerprint("Before a merge, squash the migration.")).toBe(stored);
	expect(fingerprint("Squash commits before merging")).not.toBe(stored);
});
