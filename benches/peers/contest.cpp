// The usual contest solution of ranks: sort the values, and search them for each query.
#include <algorithm>
#include <iostream>
#include <vector>

int main() {
    std::ios::sync_with_stdio(false);
    std::cin.tie(nullptr);
    int value_count, query_count;
    std::cin >> value_count >> query_count;
    std::vector<long long> values(value_count);
    for (auto& value : values) {
        std::cin >> value;
    }
    std::sort(values.begin(), values.end());
    for (int place = 0; place < query_count; place++) {
        long long query;
        std::cin >> query;
        auto at_most = std::upper_bound(values.begin(), values.end(), query) - values.begin();
        std::cout << at_most << (place + 1 < query_count ? ' ' : '\n');
    }
}
