// The units that a number in a CSV cell may have: a currency, or per cent.
#pragma once

#include "keys/key_spec.hpp"
#include "keys/text_reader.hpp"

namespace gpusort {

/// Takes a currency's sign in UTF-8, Latin-1 or Windows-1252.
GPUSORT_HD inline bool take_currency_sign(TextReader& in) {
  TextReader ahead = in;
  // Unicode's block of currency signs, U+20A0 to U+20BF, has the euro, the rupee and the won.
  if (ahead.take_word("\xE2\x82") && ahead.peek() >= 0xA0 && ahead.peek() <= 0xBF) {
    in.at += 3;
    return true;
  }
  return in.take_one_of("$ ¢ £ ¥ ฿ ￥ \xA2 \xA3 \xA4 \xA5 \x80 ", /*is_exact=*/true) != 0;
}

/// Takes a sign such as "$", "US$" or "kr", a code of ISO 4217, or "%". Returns kNoUnit otherwise.
GPUSORT_HD GPUSORT_NOINLINE inline Unit take_any_unit(TextReader& in) {
  const u32 begin = in.at;
  while (in.at < begin + 3 && is_letter(in.peek()) && !is_lower(in.peek())) ++in.at;
  const u32 capitals = in.at - begin;
  if (!take_currency_sign(in)) {
    in.at = begin;
    in.take_one_of(
        capitals < 3
            ? "% ‰ kr. kr Kr. Kr zł Kč Ft lei лв. лв руб. руб грн Rs. Rs Rp RM Fr. Fr TL 円 元 원 "
            : "USD EUR GBP JPY CHF CAD AUD CNY INR AED AFN ALL AMD ANG AOA ARS AWG AZN BAM BBD BDT "
              "BGN BHD BIF BMD BND BOB BRL BSD BTN BWP BYN BZD CDF CLP COP CRC CUP CVE CZK DJF DKK "
              "DOP DZD EGP ERN ETB FJD FKP GEL GHS GIP GMD GNF GTQ GYD HKD HNL HRK HTG HUF IDR ILS "
              "IQD IRR ISK JMD JOD KES KGS KHR KMF KPW KRW KWD KYD KZT LAK LBP LKR LRD LSL LYD MAD "
              "MDL MGA MKD MMK MNT MOP MRU MUR MVR MWK MXN MYR MZN NAD NGN NIO NOK NPR NZD OMR PAB "
              "PEN PGK PHP PKR PLN PYG QAR RMB RON RSD RUB RWF SAR SBD SCR SDG SEK SGD SHP SLE SOS "
              "SRD SSP STN SYP SZL THB TJS TMT TND TOP TRY TTD TWD TZS UAH UGX UYU UZS VES VND VUV "
              "WST XAF XCD XOF XPF YER ZAR ZMW ZWG BTC ETH ",
        /*is_exact=*/true);
  }
  Unit unit = kNoUnit;
  for (u32 at = in.at; at-- > begin;) unit = unit << 8 | in.text[at];
  return unit;
}

/// Whether a unit is all letters, and so may as well be a part of a name such as RM5.
GPUSORT_HD inline bool is_word(Unit unit) {
  while (is_letter(static_cast<u8>(unit))) unit >>= 8;
  return unit == 0;
}

/// Takes the unit `wanted`, which may be kAnyUnit. Returns kNoUnit if that does not come next.
GPUSORT_HD inline Unit take_unit(TextReader& in, Unit wanted) {
  if (wanted == kAnyUnit) return take_any_unit(in);
  TextReader ahead = in;
  for (Unit rest = wanted; rest != 0; rest >>= 8) {
    if (!ahead.take(static_cast<char>(rest))) return kNoUnit;
  }
  in = ahead;
  return wanted;
}

}  // namespace gpusort
