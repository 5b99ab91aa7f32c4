//! Every rate that a price uses: what one unit of work costs on an AMD EPYC (Zen 3).
//! A price is a sum of rates, each times a count.
//!
//! `rates.md`, beside this file, says how to set a rate, and how near the prices come.

use super::Cost;

macro_rules! rates {
    ($($name:ident $ns:literal $shared:literal $thread:literal $reply:literal $unit:literal)*) => {$(
        #[doc = concat!("For each ", $unit, ".")]
        pub const $name: Cost = Cost::new($ns as f64, $shared as f64, $thread as f64, $reply as f64);
    )*};
}

// The columns are nanoseconds; then bytes that the threads share, on each thread, and in the reply.
rates! {
    SHARED_BYTE                0      1      0    0  "byte that the threads share"
    THREAD_BYTE                0      0      1    0  "byte on each thread"
    REPLY_BYTE                 0      0      0    1  "byte of the reply"

    NARROW_ADDITION        0.025      0      0    0  "byte of two counts added in vector lanes"
    WIDE_ADDITION           0.08      0      0    0  "byte of two counts added with carries"
    FAR_BYTE                0.09      0      0    0  "byte more of an update, in a table past the cache"
    STRIDE                   1.5      0      0    0  "entry read to take a voter out"
    FAR_STRIDE                10      0      0    0  "such entry more, alone in its line of a table past the cache"
    FRESH_BYTE               0.3      0      0    0  "byte of a table that is touched for the first time"

    TABLE_START             1500      0      0    0  "game"
    TABLE_PASS                 0    212      0    0  "modulus"
    TABLE_VOTER               30     64      0    0  "voter and modulus"
    TABLE_RESIDUE             40     12      0    0  "distinct weight and modulus"
    TABLE_JOIN                 1      0      0    0  "distinct weight and pair of moduli"

    HALVES_START             500   4096      0    0  "game"
    HALVES_NEAR_SUBSET        16     40      0    0  "subset of a half, in lists that fit the cache"
    HALVES_FAR_SUBSET         35     40      0    0  "subset of a half, in lists that do not"

    QUARTERS_START         300e3    1e5    1e5    0  "game"
    QUARTERS_PAIR             18      0      0    0  "lighter subset of a half"
    QUARTERS_SUM               0   1000    544    0  "subset of a quarter"

    BY_SIZE_START              0    1e5    3e5    0  "game"
    BY_SIZE_CELL             300      0    192    0  "voter and size of coalition"
    BY_SIZE_SUBSET            20     28      1    0  "subset of a half"
    BY_SIZE_SWEEP            3.5      0      0    0  "subset of a half, and voter"
    BY_SIZE_ROW               10      4      0    0  "row of the table that a voter updates"
    BY_SIZE_COUNT            400   2000      0    0  "distinct weight and size of coalition"
    BITSETS_SUBSET            60    300      0    0  "subset of the inner voters, and rule"
    BITSETS_SET              260      0      0    0  "subset of the other voters"
    BITSETS_RULE              60      0      0    0  "subset of the other voters, and rule"

    CLASSES_START           20e3   8192   4096    0  "game"
    CLASS_PROFILE             15      2      0    0  "profile"
    CLASS_NEIGHBOUR            6      0      0    0  "profile and class"
    CLASS_WEIGHT               2      0      0    0  "weight that is added to find a need"
    CLASS_PRODUCT             80      0      0    0  "product of two long counts"
    CLASS_WORD_PAIR          0.3      0      0    0  "pair of words in such a product"
    CLASS_CHANCE              10      8      0    0  "voter of the last class, and other voter"
    CLASS_VOTER_WORD          80     48      0    0  "voter, and word of a count"

    LATTICE_TABLE             10     16      0    0  "entry of a rule's tables"
    LATTICE_RULE              15      0      0    0  "word of 64 coalitions, and rule"
    LATTICE_VOTER            2.5      0      0    0  "word, voter and pass"

    WALK_START              2000    1e5      0    0  "walk"
    WALK_CELL                1.5      0      0    0  "voter, size and weight"
    LISTING_SET               60      0      0    0  "set of weights that some voters can reach"
    LISTING_MINIMAL            3      0      0    0  "coalition of a lattice that may be minimal"
    LISTED_MEMBER             40     40      8    3  "member of a coalition that is listed"
    LISTED_SUM               200     80      0    3  "coalition that is listed, and further rule"
    LISTED_DIGIT               1      2      0    1  "character of its votes under that rule"
    OWEN_STEP                1.5      0      0    0  "subset or entry that adds to a worth"
    OWEN_SEARCH               50      0      0    0  "subset that is sorted, or sought among those"
    FURTHER_VOTER             50    120      0   10  "voter and further index"

    QUADRATURE_VOTER          30      8      0    0  "voter and node"

    SPECTRUM_FACTOR           35      0      0    0  "voter's factor at a frequency"
    SPECTRUM_FREQUENCY       200    200      0    0  "frequency"
    SPECTRUM_CLASS             0    120      0    0  "distinct weight"
    SAMPLING_STEP              1      0      0    0  "table read or voter tried, in a random vote"
    SAMPLING_VOTER          2000    620     72    0  "voter"

    ORDERS_STEP                6      0      0    0  "class at a node and frequency, in an estimate of Shapley-Shubik"
    ORDERS_SINE                2      0      0    0  "class in the damping at a frequency"
    ORDERS_FREQUENCY         100     20      0    0  "frequency"
    ORDERS_NODE             5000   2000      0    0  "node"
    ORDERS_CLASS            1500    280     48    0  "distinct weight"
    ORDERS_VOTER              50     80      0   32  "voter"
    ORDERS_PLACE               5      0      0    0  "place in a random order"
    ORDERS_SAMPLED_VOTER    2000     48     12    0  "voter, where orders may be drawn"

    REPORT_START               0      0      0 1000  "report"
    COUNTED_VOTER            300    440      0   80  "voter in an exact report"
    COUNTED_DIGIT              1      3      0    1  "digit of a voter's swings"
    COUNTED_DIGIT_PAIR      0.01      0      0    0  "pair of digits of a distinct count"
    ESTIMATED_VOTER          200    340      0   94  "voter in an estimate"
    AUDITED_VOTER              0     32      0   18  "voter in an audit"
    PLAN_BYTE                  2      2      0    1  "byte of a proposed plan or of a curve"

    QUOTA_TRIAL               40    200      0    0  "quota tried"
    QUOTA_SUBSET               5      0      0    0  "subset of a half, at a quota"
    QUOTA_VOTER                8      0      0    0  "voter at a quota, beside its additions"
    SCALAR_STEP                1      0      0    0  "entry that waits for an earlier one"
    SEARCH_STEP               90      0      0    0  "plan that a weight search proposes, and again if it is counted"
    SEARCH_VOTER              22      0      0    0  "voter of a plan that is counted"
    SCAN_STEP                 12      0      0    0  "weight that a scan of the nearest plans tries for a tier"
    SCAN_PLAN                 15      0      0    0  "plan that a scan counts"
    SCAN_TIER                  6      0      0    0  "tier of such a plan that is added, read or measured, beside its entries"

    RANK_COMPARISON         0.2      0      0    0  "value compared with a query"
    RANK_NUMBER                6      0      0    0  "value or query"
    SORTED_ENTRY               2      0      0    0  "value with a count, and halving of such values in their sort"
    SEARCHED_ENTRY             8      0      0    0  "query or position, and halving of the values with counts"
    SELECTED_VALUE             4      0      0    0  "value, and halving of the positions sought"
    QUANTILE                6000   2000      0  750  "quantile, of the longest decimals"
    SPLIT_CONTRIBUTOR        300    200      0   20  "contributor"
    SPLIT_BOUNDED            200    150      0    0  "contributor, with caps or a minimum"
    SPLIT_CAP                100      0      0    0  "comparison of two caps"
    SETTLED_PERSON          1200    300      0   30  "person who settles up"
    SETTLED_SPENDER          800      0      0    6  "person who is told what they paid and used"
    EXPENSE                  150     64      0    0  "expense"
    EXPENSE_SHARER            30      8      0    0  "sharer that an expense lists"
    EXPENSE_PART             200     16      0    0  "part that an expense lists"
    SHARING                  600    256      0    0  "distinct way of sharing expenses"
    SHARING_PERSON           150      0      0    0  "sharer in such a way"
    SETTLED_PAIR              10      0      0    0  "pair of people, in a search for circles of three"
    CIRCLE_WORD              1.5      0      0    0  "word of subsets, person and length of chain"
    CIRCLE_SUM               100     80      0    0  "subset of half of the people"
    SPLIT_DIGIT                0      2      0    1  "character of a payout"
}
