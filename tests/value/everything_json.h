#pragma once

/// An Everything, as it is written.
static const char everything_json[] =
    "{\"alive\":true,\"letter\":65,\"big\":-9223372036854775808,\"real\":0.1,\"name\":\"Åsa\","
    "\"nickname\":null,\"note\":\"a\\u0000b\\n\",\"extra\":{\"b\":[1,1.0,\"x\",null,{\"b\":true}]},"
    "\"pos\":[1.5,-0.0,1e-45],\"grid\":[[1,2,3,4],[5,6,7,255]],\"lines\":[\"a\",\"\",\"1234567\"],"
    "\"pages\":[[\"a\",\"b\",\"c\"],[\"d\",\"e\",\"f\"]],\"job\":\"MAGE\","
    "\"party\":[\"MAGE\",\"WARRIOR\",\"WARRIOR\",\"MAGE\"],\"chests\":[[{\"item\":1,\"count\":2},"
    "{\"item\":0,\"count\":0},{\"item\":0,\"count\":0}],[{\"item\":0,\"count\":0},{\"item\":0,"
    "\"count\":0},{\"item\":3,\"count\":4}]],\"status\":[\"POISONED\",\"ASLEEP\"],"
    "\"aim\":[NaN,Infinity,-Infinity],\"id\":18446744073709551615,"
    "\"bag\":[{\"item\":7,\"count\":3},{\"item\":8,\"count\":1}],\"friends\":[\"Bo\"],"
    "\"words\":[\"hi\",null],\"stock\":{\"9\":{\"count\":2},\"-4\":{\"count\":5}},\"blob\":\"AP8Q/"
    "w==\","
    "\"tree\":{\"children\":[{\"children\":[],\"next\":null}],\"next\":{\"children\":[],"
    "\"next\":null}},\"timer\":2.5,\"sparks\":[{\"xs\":1.0,\"jobs\":\"MAGE\"}],"
    "\"shape\":{\"PATH\":[[1.0,2.0,3.0]]}}";
