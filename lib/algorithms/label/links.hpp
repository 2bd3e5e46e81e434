// Finds the pairs of runs that touch, 32 sites at a time, for every stage that needs neighbours.
#pragma once

#include <cstdint>

#include <cuda/std/utility>

#include <sumac/host_device.hpp>

#include "algorithms/label/forest.hpp"
#include "algorithms/label/layout.hpp"

namespace sumac::detail {

/// Links from a word to 32 sites in a row, which begin in `word`. Each bit of `links` joins the last run of `mine` and
/// the last of `theirs` that start at or below it.
struct Contact {
    std::uint32_t word;
    std::uint32_t tile_words;  // from the first word to this one, if they share a tile
    Faces crossed;             // the periodic faces between them
    Mask links;
    Mask mine;
    Mask theirs;
    std::uint32_t runs_before = 0;    // those of `word` that start below `theirs`
    std::uint32_t runs = word_sites;  // any that are numbered higher lie in the next word

    /// Calls `visit(run, their_run)`, with the runs counted from the first of their words.
    template <class Visit>
    SUMAC_HOST_DEVICE void for_each_pair(const Visit& visit) const {
        // A link repeats the one beside it unless a run starts there.
        for (Mask left = links & (~(links << 1U) | mine | theirs); left != 0; left &= left - 1) {
            const Mask so_far = left ^ (left - 1);
            visit(ones_in(mine & so_far) - 1, runs_before + ones_in(theirs & so_far) - 1);
        }
    }
};

/// One of the `count` parts into which threads divide the ways to a word's neighbours.
struct Share {
    int index = 0;
    int count = 1;
};

enum class Reach : std::uint8_t {
    tile,   // links that stay within a tile
    seams,  // all the others
};

/// It leaves out a diagonal link if a third site joins both ends, which changes no cluster and no winding. `Stored` is
/// the layout's `stores_links`.
template <Reach Wanted, bool Stored>
class Links {
public:
    SUMAC_HOST_DEVICE Links(const Layout& layout, const Forest& forest, const WordPosition& position)
        : layout_{layout}, forest_{forest}, position_{position}, mine_{forest.runs[position.word]} {}

    /// Calls `visit(contact)` for the words before this one. So a link is seen from just one of its ends.
    template <class Visit>
    SUMAC_HOST_DEVICE void for_each_contact(Share share, const Visit& visit) const {
        if (mine_.set == 0) return;
        if (Stored) return follow_planes(share, visit);
        if (share.index == 0 && wants(low_face(0))) across(RowStep{}, -1, mine_.set, visit);
        const Faces sides = layout_.full ? both_faces(0) : 0;
        SUMAC_ROLLED
        for (int s = share.index; s < layout_.step_count; s += share.count) {
            const RowStep& step = layout_.steps[s];
            const bool inner = (position_.tile_edges & (step.exits | (Wanted == Reach::tile ? 0 : sides))) == 0;
            if (inner != (Wanted == Reach::tile) || is_barred(step.exits)) continue;
            const Contact row = towards(step.exits, step.words, step.tile_words);
            const Runs theirs = forest_.runs[row.word];
            if (wants(step.exits))
                visit(Contact{row.word, row.tile_words, row.crossed, nonzero_links(step, row, theirs), mine_.starts,
                              theirs.starts});
            if (!layout_.full) continue;
            if (wants(step.exits | low_face(0))) across(step, -1, mine_.set & ~theirs.set, visit);
            if (wants(step.exits | high_face(0))) across(step, 1, mine_.set & ~theirs.set, visit);
        }
    }

private:
    [[nodiscard]] SUMAC_HOST_DEVICE Mask last_site() const { return 1U << (position_.sites - 1); }

    [[nodiscard]] SUMAC_HOST_DEVICE bool is_barred(Faces exits) const {
        return Wanted == Reach::seams && (position_.edges & exits & layout_.open) != 0;
    }

    [[nodiscard]] SUMAC_HOST_DEVICE bool wants(Faces exits) const {
        return ((position_.tile_edges & exits) == 0) == (Wanted == Reach::tile) && !is_barred(exits);
    }

    [[nodiscard]] SUMAC_HOST_DEVICE Contact towards(Faces exits, std::uint32_t words, std::uint32_t tile_words) const {
        const Faces crossed = Wanted == Reach::tile ? 0 : position_.edges & exits;
        return {position_.word + words + layout_.wrap(crossed), tile_words, crossed, 0, 0, 0};
    }

    /// Two runs first touch where the later one starts.
    [[nodiscard]] SUMAC_HOST_DEVICE Mask nonzero_links(const RowStep& step, const Contact& row, Runs theirs) const {
        const auto reach = [&](Mask set) { return set | (set << Mask{layout_.full}); };
        Mask links = (mine_.starts & reach(theirs.set)) | (theirs.starts & reach(mine_.set));
        if (step.between[1] != 0 && row.crossed == 0) {
            links &= ~reach(forest_.runs[position_.word + step.between[0]].set |
                            forest_.runs[position_.word + step.between[1]].set);
        }
        return links;
    }

    [[nodiscard]] SUMAC_HOST_DEVICE bool is_in_tile_row(int words_on) const {
        return position_.in_tile_row + words_on < layout_.tile.extents[0];
    }

    [[nodiscard]] SUMAC_HOST_DEVICE bool leads_to_tile_row(int d) const {
        return (position_.tile_edges & layout_.directions[d].step.exits) == 0;
    }

    /// The links of direction `d`, if there is one, and if any of them may be wanted.
    [[nodiscard]] SUMAC_HOST_DEVICE Mask wanted_plane(int d) const {
        if (d >= layout_.direction_count) return 0;
        const Direction& direction = layout_.directions[d];
        const bool all_in_tile = leads_to_tile_row(d) && (direction.faces & layout_.row_faces & ~layout_.open) == 0 &&
                                 is_in_tile_row(direction.shift >> 5) && is_in_tile_row((direction.shift + 31) >> 5);
        const bool is_wanted = Wanted == Reach::tile ? leads_to_tile_row(d) : !all_in_tile;
        return is_wanted ? forest_.plane(layout_, d)[position_.word] : 0;
    }

    template <class Visit>
    SUMAC_HOST_DEVICE void follow_planes(Share share, const Visit& visit) const {
        // Each plane is loaded while the one before it is followed.
        Mask next_plane = wanted_plane(share.index);
        SUMAC_ROLLED
        for (int d = share.index; d < layout_.direction_count; d += share.count) {
            const Mask all_links = cuda::std::exchange(next_plane, wanted_plane(d + share.count));
            if (all_links == 0) continue;
            const Direction& direction = layout_.directions[d];
            const Contact row = towards(direction.step.exits, direction.step.words, direction.step.tile_words);
            const bool row_in_tile = Wanted == Reach::tile || leads_to_tile_row(d);
            layout_.for_each_crossing(
                direction, position_.in_row, all_links, [&](Mask links, int shift, Faces crossed) {
                    // The neighbours lie in two words.
                    const int words_on = shift >> 5;
                    const std::uint32_t bit = shift & 31;
                    const auto wanted = [&](Mask part, int next) {
                        const bool in_tile = row_in_tile && crossed == 0 && is_in_tile_row(words_on + next);
                        return in_tile == (Wanted == Reach::tile) ? links & part : 0;
                    };
                    const Mask to_low = wanted(~Mask{0} >> bit, 0);
                    const Mask to_high = wanted(~(~Mask{0} >> bit), 1);
                    if ((to_low | to_high) == 0) return;
                    const Mask low = to_low != 0 ? forest_.runs[row.word + words_on].starts : 0;
                    const Mask high = to_high != 0 ? forest_.runs[row.word + words_on + 1].starts : 0;
                    const int first = to_low != 0 ? words_on : words_on + 1;
                    visit(Contact{row.word + first, row.tile_words + first, row.crossed | crossed, to_low | to_high,
                                  mine_.starts, static_cast<Mask>((std::uint64_t{high} << word_sites | low) >> bit),
                                  ones_in(low & ~(~Mask{0} << bit)), to_low != 0 ? ones_in(low) : word_sites});
                });
        }
    }

    /// The link from one end of this word, if that is among `sites`, to the word on that side in the row of `step`.
    template <class Visit>
    SUMAC_HOST_DEVICE void across(const RowStep& step, int side, Mask sites, const Visit& visit) const {
        if ((sites & (side < 0 ? 1 : last_site())) == 0) return;
        const Faces face = side < 0 ? low_face(0) : high_face(0);
        Contact end = towards(step.exits | face, step.words + side, step.tile_words + side);
        const Runs theirs = forest_.runs[end.word];
        const std::uint32_t their_last = (end.crossed & face) != 0 ? (layout_.width - 1) % word_sites : word_sites - 1;
        if ((theirs.set >> (side < 0 ? their_last : 0) & 1U) == 0) return;
        end.links = 1U << (word_sites - 1);
        end.mine = side < 0 ? 1 : mine_.starts;
        end.theirs = side < 0 ? theirs.starts : 1;
        visit(end);
    }

    const Layout& layout_;
    const Forest& forest_;
    WordPosition position_;
    Runs mine_;
};

/// Calls `visit(node, their_node, crossed)` for each link of the word at `position`.
template <Reach Wanted, bool Stored, class Visit>
SUMAC_HOST_DEVICE void for_each_link(const Layout& layout, const Forest& forest, const WordPosition& position,
                                     Share share, const Visit& visit) {
    Links<Wanted, Stored>{layout, forest, position}.for_each_contact(share, [&](const Contact& contact) {
        contact.for_each_pair([&](std::uint32_t run, std::uint32_t their_run) {
            const Node theirs = Stored && their_run >= contact.runs
                                    ? forest.node(contact.word + 1, their_run - contact.runs)
                                    : forest.node(contact.word, their_run);
            visit(forest.node(position.word, run), theirs, contact.crossed);
        });
    });
}

template <Reach Wanted, class Visit>
SUMAC_HOST_DEVICE void for_each_link(const Layout& layout, const Forest& forest, const WordPosition& position,
                                     const Visit& visit) {
    layout.stores_links ? for_each_link<Wanted, true>(layout, forest, position, {}, visit)
                        : for_each_link<Wanted, false>(layout, forest, position, {}, visit);
}

}  // namespace sumac::detail
