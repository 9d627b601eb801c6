//! Where a write to one input object may land in another, if the two overlap.

use floatproof_program::Type;

use crate::members::{FAR, Member, MemberKey};
use crate::{Region, Regions, Starts};

/// A read or a write of some bytes in a region.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Access {
    /// Where it may start.
    pub starts: Starts,
    /// Its number of bytes.
    pub size: u64,
    /// Its type, if it is of one scalar.
    pub ty: Option<Type>,
}

/// Some scalars that a write may change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Landing {
    /// Whole scalars of this type, at these offsets.
    Scalars(Type, Starts),
    /// Any bytes.
    Anywhere,
}

/// The classes of the scalars that a write may change, in order; `None` if it may change any bytes.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Written(Option<Vec<MemberKey>>);

/// Among several regions, more landings of one type than this stand for all scalars of that type.
const MOST_LANDINGS: usize = 12;

impl Landing {
    /// The type of the scalars, if it is of whole ones.
    pub fn ty(self) -> Option<Type> {
        if let Landing::Scalars(ty, _) = self { Some(ty) } else { None }
    }

    /// Whether it may change one of `size` bytes at an offset.
    pub fn may_meet(self, offset: i64, size: i64, pointer_bytes: u8) -> bool {
        let Landing::Scalars(ty, starts) = self else { return true };
        starts.may_meet(ty.bytes(pointer_bytes).into(), Starts::at(offset), size.into())
    }

    /// Whether all that it can change of a scalar at an offset is the whole of it, with its type.
    pub fn is_whole_at(self, offset: i64, ty: Type, pointer_bytes: u8) -> bool {
        let (offset, reach) = (i128::from(offset), i128::from(ty.bytes(pointer_bytes)) - 1);
        matches!(self, Landing::Scalars(own, starts) if own == ty
            && starts.within(offset - reach, offset + reach).is_none_or(|it| it.bounds() == (offset, offset, 0)))
    }
}

impl Regions<'_> {
    /// The classes of the scalars that an access may touch; `None` if they may be of any class.
    pub fn touched(&self, region: Region, access: Access) -> Option<Vec<MemberKey>> {
        let mut keys = self.touched_in_elements(region, access)?;
        let (size, pointer_bytes) = (i128::from(access.size), self.pointer_bytes());
        let element = self.members(region).map_or(0, |(_, element)| element);
        let leaves_first = access.starts.low < 0 || access.starts.high + size > element;
        match if leaves_first { self.members_around(region) } else { Some(&[][..]) } {
            Some(around) => {
                let meets = |it: &&Member| {
                    access.ty.is_none_or(|ty| ty == it.key.ty || it.key.is_bytes())
                        && access.starts.may_meet(
                            size,
                            it.starts,
                            it.key.ty.bytes(pointer_bytes).into(),
                        )
                };
                keys.extend(around.iter().filter(meets).map(|it| it.key));
            }
            None => keys.push(MemberKey::untyped(access.ty?)),
        }
        // No calling convention moves other members as a float, so the declaration does not fit.
        if let Some(ty @ Type::Float(_)) = access.ty
            && !keys.iter().any(|key| matches!(key.ty, Type::Float(_)))
        {
            keys.push(MemberKey::untyped(ty));
        }
        keys.sort_unstable();
        keys.dedup();
        Some(keys)
    }

    /// The same if the region's objects are arrays of its type.
    fn touched_in_elements(&self, region: Region, access: Access) -> Option<Vec<MemberKey>> {
        let untyped = || access.ty.map(|ty| vec![MemberKey::untyped(ty)]);
        let Some((members, element)) = self.members(region) else { return untyped() };
        let starts = if element > 0 { access.starts.wrapped(element) } else { access.starts };
        let size = i128::from(access.size);
        let meets = |member: &&Member| {
            let own = i128::from(member.key.ty.bytes(self.pointer_bytes()));
            // It may run over into the next element.
            [0, element]
                .into_iter()
                .any(|shift| starts.relative_to(shift).may_meet(size, member.starts, own))
        };
        let all = Vec::from_iter(members.iter().filter(meets).map(|member| member.key));
        // An index that is only loosely bounded still selects a member of the type that is used.
        // But calling conventions move whole structs as integers.
        let is_own = |key: &MemberKey| Some(key.ty) == access.ty;
        let is_loose = starts.bounds().2 != 0 || !matches!(access.ty, Some(Type::Int(_)));
        if is_loose && all.iter().any(is_own) && access.ty != Some(Type::Int(8)) {
            return Some(all.into_iter().filter(is_own).collect());
        }
        if all.is_empty() { untyped() } else { Some(all) }
    }

    /// What a write to an object of one of some regions may change.
    pub fn written(&self, from: &[Region], write: Access) -> Written {
        let mut keys = Vec::new();
        for &region in from {
            match self.touched(region, write) {
                Some(own) if !self.any_types_alias() && !own.iter().any(|it| it.is_bytes()) => {
                    keys.extend(own)
                }
                _ => return Written(None),
            }
        }
        keys.sort_unstable();
        keys.dedup();
        Written(Some(keys))
    }

    /// Where a write to an object of one region may land in an object of another.
    pub fn landings(&self, from: Region, write: Access, to: Region) -> Vec<Landing> {
        self.landings_among(&self.written(&[from], write), &[to])
    }

    /// Where a write may land in an object of one of some regions, in the order of the types.
    pub fn landings_among(&self, written: &Written, to: &[Region]) -> Vec<Landing> {
        let Some(written) = &written.0 else { return vec![Landing::Anywhere] };
        let mut all = Vec::from_iter(to.iter().flat_map(|&to| self.landings_in(written, to)));
        all.sort_unstable();
        all.dedup();
        let merged = all.chunk_by(|a, b| a.ty() == b.ty()).flat_map(|same| match same[0].ty() {
            Some(ty) if to.len() > 1 && same.len() > MOST_LANDINGS => vec![self.covering(ty, same)],
            _ => same.to_vec(),
        });
        merged.collect()
    }

    /// One landing that includes several of a type.
    fn covering(&self, ty: Type, landings: &[Landing]) -> Landing {
        let step = ty.stride(self.pointer_bytes()).into();
        let is_aligned = |landing: &Landing| matches!(landing, Landing::Scalars(_, it) if it.low % step == 0 && it.bounds().2 % step == 0);
        let step = if landings.iter().all(is_aligned) { step } else { 1 };
        Landing::Scalars(ty, Starts::new(-FAR, FAR, step))
    }

    fn landings_in(&self, written: &[MemberKey], to: Region) -> Vec<Landing> {
        let aligned = |ty: Type| Starts::new(-FAR, FAR, ty.stride(self.pointer_bytes()).into());
        let Some((members, element)) = self.members(to) else {
            return written.iter().map(|key| Landing::Scalars(key.ty, aligned(key.ty))).collect();
        };
        let mut landings = Vec::new();
        for key in written.chunk_by(|a, b| a.ty == b.ty).map(|same| same[0]) {
            let is_declared = members.iter().any(|it| it.key.ty == key.ty);
            if matches!(key.ty, Type::Float(_)) && !is_declared && self.may_be_misdeclared(to) {
                landings.push(Landing::Scalars(key.ty, aligned(key.ty)));
            } else if self.members_around(to).is_none() {
                let sides = [(-FAR, -1), (element, FAR)].into_iter();
                let sides = sides.filter_map(|(low, high)| aligned(key.ty).within(low, high));
                landings.extend(sides.map(|it| Landing::Scalars(key.ty, it)));
            }
        }
        let around = self.members_around(to).into_iter().flatten();
        let around = around.filter(|it| written.iter().any(|key| key.may_be(it.key)));
        landings.extend(around.map(|it| Landing::Scalars(it.key.ty, it.starts)));
        for &Member { key, starts } in members {
            if !key.is_bytes() && !written.iter().any(|it| it.may_be(key)) {
                continue;
            }
            // The first element is kept apart, since most objects have no other.
            let far = FAR - FAR % element.max(1);
            let others = [Starts::new(-far, -element, element), Starts::new(element, far, element)];
            let others = others.into_iter().filter(|_| element > 0).map(|it| starts.plus(it));
            landings.extend(others.chain([starts]).map(|it| Landing::Scalars(key.ty, it)));
        }
        landings
    }

    /// Whether a region is declared to hold characters.
    pub fn is_text(&self, region: Region) -> bool {
        self.members(region)
            .is_some_and(|(all, _)| !all.is_empty() && all.iter().all(|it| it.key.is_bytes()))
    }

    /// A number of bytes that divides the address of each object of a region.
    pub fn alignment(&self, region: Region) -> u64 {
        let members = self.members(region).map_or(&[][..], |(all, _)| all);
        let steps = members.iter().map(|it| it.key.ty.stride(self.pointer_bytes()));
        steps.min().unwrap_or(1).min(self.pointer_bytes().into())
    }

    /// Whether any write to an object of one region may land in an object of another.
    pub fn may_share_scalars(&self, from: Region, to: Region) -> bool {
        let whole = Access { starts: Starts::new(0, FAR, 1), size: 1, ty: None };
        !self.landings(from, whole, to).is_empty()
    }
}
