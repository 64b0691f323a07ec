# Runs at delivery, if named in sieve_before: puts flagged mail into Junk.
require ["fileinto", "mailbox"];

if header :is "X-Spam-Flag" "YES" {
	fileinto :create "Junk";
	stop;
}
