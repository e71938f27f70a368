import { expect, test } from "vitest";
import { normaliseProjectName } from "../../src/base/remotes.ts";

test.each([
	"git@Example.com:me/app.git",
	"https://me:hunter2@example.com/me/app/",
	"ssh://git@example.com:2222/me/app.git",
	"example.com/me/app",
])("%s is example.com/me/app", (remote) => expect(normaliseProjectName(remote)).toBe("example.com/me/app"));

test.each([
	[
		"dev.azure.com/acme/web%20shop/_git/app",
		"git@ssh.dev.azure.com:v3/acme/Web%20Shop/app",
		"https://acme@dev.azure.com/acme/Web%20Shop/_git/app",
		"acme@vs-ssh.visualstudio.com:v3/acme/Web%20Shop/app",
		"https://acme.visualstudio.com/DefaultCollection/Web%20Shop/_git/app",
		"ssh.dev.azure.com/v3/acme/web%20shop/app",
	],
	["dev.azure.com/acme/app/_git/app", "https://dev.azure.com/acme/_git/app", "https://acme.visualstudio.com/_git/app"],
	[
		"bitbucket.org/acme/app",
		"https://me@bitbucket.org/acme/app.git",
		"ssh://git@altssh.bitbucket.org:443/acme/app.git",
	],
	[
		"git.example.com/shop/app",
		"ssh://git@git.example.com:7999/shop/app.git",
		"https://git.example.com/scm/SHOP/app.git",
		"https://git.example.com/bitbucket/scm/shop/app.git",
	],
	["github.com/acme/app", "ssh://git@ssh.github.com:443/acme/app.git"],
	["gitlab.com/scm/tools/app", "git@gitlab.com:scm/tools/app.git"],
])("every form of %s has that name, which stays as it is", (...forms) => {
	expect(forms.map(normaliseProjectName)).toEqual(forms.map(() => forms[0]));
});
