# Runs when a message is put into Junk.
require ["vnd.dovecot.pipe", "copy"];

pipe :copy :try "pessimilter" ["spam"];
