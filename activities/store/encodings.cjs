// A bundle of its own, of 1.7 MB, which only a process that meets a file not in UTF-8 loads.
exports.detect = require('jschardet').detect;
exports.decode = require('iconv-lite').decode;
